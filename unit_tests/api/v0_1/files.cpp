// Checkpoints, and the formats of other programs.
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <haloark/formats.hpp>

#include "host.hpp"

namespace v0_1 {
namespace {

using haloark::Portion;
using haloark::RecordKind;
using Line = haloark::Decomposition<1>;
using Numbers = std::vector<std::int64_t>;
using std::vector;

class FilesApi : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = std::filesystem::temp_directory_path() / "haloark-api-XXXXXX";
    if (rank() == 0 && mkdtemp(name.data()) == nullptr) std::abort();
    MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, comm);
    folder = name;
  }
  void TearDown() override {
    MPI_Barrier(comm);
    if (rank() == 0) std::filesystem::remove_all(folder);
  }

  Host exec;
  MPI_Comm comm = MPI_COMM_WORLD;
  std::filesystem::path folder;
  Line grid = Line::uniform(comm, {4}, haloark::bounded);
  View<double*> own = view_of({2.0 * rank(), 2.0 * rank() + 1});
  View<double*> loaded = view_of({9.0, 9.0});
};

TEST_F(FilesApi, ValuesAndArchives) {
  haloark::Archive<Kokkos::HostSpace> shared;
  haloark::Archive<Kokkos::HostSpace> each;
  shared.serialize(view_of({1}), 1);
  each.serialize(own, rank());
  haloark::save(exec, comm, folder / "a.hark", haloark::value("step", 3),
                haloark::value("title", "run"), haloark::value("list", vector{1, 2}),
                haloark::rank_value("seed", rank()), haloark::archive("shared", shared),
                haloark::rank_archive("each", each));
  haloark::verify(comm, folder / "a.hark");

  int step = 0;
  int seed = -1;
  std::string title;
  vector<int> list;
  shared.clear();
  const vector<haloark::Record> records{
      haloark::value("step", step),       haloark::value("title", title),
      haloark::value("list", list),       haloark::rank_value("seed", seed, other()),
      haloark::archive("shared", shared), haloark::rank_archive("each", each, other())};
  haloark::load(exec, comm, folder / "a.hark", records);
  EXPECT_EQ(std::tie(step, title, list, seed), std::tuple(3, "run", vector{1, 2}, other()));
  EXPECT_EQ(std::pair(shared.size(), each.size()), std::pair(4UL, 8UL * other()));
  EXPECT_EQ(records[0].name(), "step");
  haloark::load(exec, comm, folder / "a.hark", haloark::rank_value("seed", seed),
                haloark::rank_archive("each", each));
  EXPECT_EQ(std::pair(seed, each.size()), std::pair(rank(), 8UL * rank()));

  const haloark::Reader reader(comm, folder / "a.hark");
  EXPECT_EQ(reader.records().size(), records.size());
  EXPECT_EQ(reader.record("step").kind, RecordKind::value);
  EXPECT_EQ(reader.record("title").kind, RecordKind::text);
  EXPECT_EQ(reader.record("each").kind, RecordKind::archive);
  EXPECT_TRUE(reader.record("each").per_rank);
}

TEST_F(FilesApi, Fields) {
  const haloark::Checkpoint format{.piece_bytes = 8,
                                   .hints = haloark::Hints{{"striping_factor", "1"}}};
  haloark::save(exec, comm, folder / "a.hark", format, haloark::field("u", grid, own),
                haloark::field_with_walls("w", grid, 1, view_of({5, 6, 7, 8})));
  const auto walled = view_of({0, 0, 0, 0});
  haloark::load(exec, comm, folder / "a.hark", format, haloark::field("u", grid, loaded),
                haloark::field_with_walls("w", grid, 1, walled));
  EXPECT_EQ(all_of(loaded), all_of(own));
  EXPECT_EQ(all_of(walled), (rank() == 0 ? vector{5, 6, 7, 0} : vector{0, 6, 7, 8}));

  const haloark::Reader reader(comm, folder / "a.hark", haloark::Checkpoint{});
  reader.load(exec, haloark::field("u", haloark::Box<1>{{1}, {3}}, loaded));
  EXPECT_EQ(all_of(loaded), (vector{1.0, 2.0}));
  EXPECT_FALSE(reader.contains("v"));
  EXPECT_EQ(reader.writers(), 2);
  const haloark::RecordInfo info = reader.record("w");
  EXPECT_EQ(std::tie(info.name, info.kind, info.type, info.components, info.shape),
            std::tuple("w", RecordKind::field, "int32", 1, Numbers{4}));
  EXPECT_EQ(info.centring, haloark::Centring::cell());
  EXPECT_EQ(info.lower_walls[0] + info.upper_walls[0], 2);
  const haloark::SavedDecomposition<1> saved = reader.decomposition<1>("u");
  EXPECT_EQ(Line::from_boxes(comm, saved.cells, saved.periodic, saved.blocks[rank()]).owned(),
            grid.owned());
}

TEST_F(FilesApi, ParticlesAndArrays) {
  const vector<haloark::NamedAttribute> attributes{{.name = "position", .attribute = own}};
  haloark::save(exec, comm, folder / "a.hark", haloark::particles("ions", grid, 2, attributes),
                haloark::array("list", rank() + 1, own));
  const haloark::Reader reader(comm, folder / "a.hark");
  EXPECT_EQ(reader.record("ions/position").kind, RecordKind::particles);
  EXPECT_EQ(reader.record("ions/position").species, "ions");
  EXPECT_EQ(reader.counts("ions"), (Numbers{2, 2}));
  EXPECT_EQ(reader.record("list").kind, RecordKind::array);
  EXPECT_EQ(reader.counts("list"), (Numbers{1, 2}));

  std::size_t n = 0;
  const auto portion_of = [&](const Portion& portion) {
    reader.load(exec, haloark::array("ions/position", n, loaded, portion));
    return first_of(loaded, n);
  };
  EXPECT_EQ(portion_of(Portion()), all_of(own));
  EXPECT_EQ(portion_of(Portion::even()), all_of(own));
  EXPECT_EQ(portion_of(Portion::by_writer()), all_of(own));
  EXPECT_EQ(portion_of(Portion::range(1, 1)), vector{1.0});
  EXPECT_EQ(portion_of(Portion::all()), (vector{0.0, 1.0, 2.0, 3.0}));
  const haloark::LoadResult result = reader.load(
      exec, haloark::particles("ions", n, {{"position", loaded}}, Portion::of_writer(1)));
  const haloark::Origin origin = result.origins.at("ions").at(0);
  EXPECT_EQ(std::tie(origin.writer, origin.first, origin.count), std::tuple(1, 0U, 2U));
  EXPECT_EQ(origin.box.lo[0], 2);
  reader.load(exec, haloark::particles("ions", grid, n, {{"position", loaded}}, Portion::all()));
  EXPECT_EQ(n, 4U);
}

TEST_F(FilesApi, BackgroundSaver) {
  haloark::BackgroundSaver saver(comm, {.piece_bytes = 8});
  saver.save(exec, folder / "a.hark", haloark::field("u", grid, own));
  while (!saver.test()) continue;
  saver = haloark::BackgroundSaver(comm);
  saver.save(exec, folder / "b.hark", haloark::value("step", 1));
  saver.finish();
  EXPECT_TRUE(haloark::Reader(comm, folder / "a.hark").contains("u"));
  EXPECT_TRUE(haloark::Reader(comm, folder / "b.hark").contains("step"));
}

TEST_F(FilesApi, Series) {
  EXPECT_FALSE(haloark::Series(comm, folder).latest());
  haloark::Series series(
      comm, folder,
      haloark::SeriesOptions{.keep = 1, .background = true, .prefix = "s", .format = {}});
  series.save(exec, 1, haloark::value("step", 1));
  series.save(exec, 2, haloark::value("step", 2));
  series.finish();
  EXPECT_TRUE(series.test());
  std::ofstream(series.path(3)).close();
  const haloark::Latest latest = series.latest();
  EXPECT_EQ(std::tie(latest.path, latest.step), std::tuple(folder / "s000002.hark", 2));
  const haloark::Skipped skipped = latest.skipped.at(0);
  EXPECT_EQ(std::tie(skipped.path, skipped.step), std::tuple(series.path(3), 3));
  EXPECT_FALSE(skipped.reason.empty());
  EXPECT_FALSE(std::filesystem::exists(series.path(1)));
}

TEST_F(FilesApi, Raw) {
  haloark::save(exec, comm, folder / "u.bin",
                haloark::Raw{.layout = haloark::RawLayout::log,
                             .collective = true,
                             .sync = false,
                             .tile = {2},
                             .hints = {}},
                haloark::field("u", grid, own));
  haloark::load(
      exec, comm, folder / "u.bin",
      haloark::Raw{.layout = haloark::RawLayout::canonical, .cells = {4}, .type = "float64"},
      haloark::field("u", grid, loaded));
  EXPECT_EQ(all_of(loaded), all_of(own));
}

TEST_F(FilesApi, OpenPmd) {
  if (HAS_HDF5 == 0) GTEST_SKIP() << "this build has no HDF5";
  const haloark::OpenPmd::Unit volts{.si = 10, .dimension = {2, 1, -3, -1}, .time_offset = 0.5};
  const auto path = folder / "data_%T.h5";
  haloark::save(exec, comm, path,
                haloark::OpenPmd{.iteration = 5,
                                 .time = 1,
                                 .dt = 2,
                                 .time_unit_si = 3,
                                 .grid_spacing = {1, 1, 1},
                                 .grid_offset = {0, 0, 0},
                                 .grid_unit_si = 1,
                                 .units = {{"phi", volts}},
                                 .author = "a test",
                                 .hints = {}},
                haloark::field("phi", grid, own),
                haloark::particles("ions", 2, {{"position", own}}));
  const haloark::OpenPmd::Iteration found = haloark::OpenPmd::iterations(comm, path).at(0);
  EXPECT_EQ(std::tie(found.number, found.time, found.dt, found.time_unit_si),
            std::tuple(5, 1, 2, 3));
  EXPECT_EQ(std::tie(found.meshes.at(0), found.species.at(0)), std::tuple("phi", "ions"));

  const haloark::Metadata metadata =
      haloark::Reader(comm, path, haloark::OpenPmd{}).record("phi").metadata;
  const haloark::Metadatum& geometry = metadata.at("geometry");
  EXPECT_EQ(geometry.texts.at(0), "cartesian");
  EXPECT_EQ(metadata.at("unitSI").numbers.at(0), 10);
  haloark::load(exec, comm, path, haloark::OpenPmd{.si_units = true, .add_position_offset = true},
                haloark::field("phi", grid, loaded));
  EXPECT_EQ(loaded(1), 10 * own(1));

  haloark::Migration migration(exec, grid, {.lo = {0}, .hi = {8}});
  const haloark::MigrationResult result =
      haloark::load_species(exec, comm, path, {}, migration, "ions", {{"position", loaded}});
  EXPECT_EQ(result.count, rank() == 0 ? 4U : 0U);
}

TEST_F(FilesApi, OpenFpm) {
  if (HAS_HDF5 == 0) GTEST_SKIP() << "this build has no HDF5";
  haloark::save(exec, comm, folder / "p.h5", haloark::OpenFpm{.hints = {}},
                haloark::particles("ions", 2, {{"position", own}, {"id", view_of({7, 8})}}));
  int n = 0;
  View<int*> id;
  haloark::load(exec, comm, folder / "p.h5",
                haloark::OpenFpm{.position = "float64", .properties = {"int32"}},
                haloark::particles("ions", n, {{"property0", id}}));
  EXPECT_EQ(first_of(id, n), (vector{7, 8}));

  haloark::save(exec, comm, folder / "g.h5", haloark::OpenFpm{}, haloark::field("u", grid, own));
  haloark::load(exec, comm, folder / "g.h5",
                haloark::OpenFpm{.properties = {"float64"}, .dimension = 1},
                haloark::field("property0", grid, loaded));
  EXPECT_EQ(all_of(loaded), all_of(own));
}

TEST_F(FilesApi, Specfem) {
  if (HAS_ADIOS2 == 0) GTEST_SKIP() << "this build has no ADIOS2";
  haloark::save(exec, comm, folder / "k.bp", haloark::Specfem{}, haloark::array("rho_kl", 2, own));
  int n = 0;
  haloark::load(exec, comm, folder / "k.bp", haloark::Specfem{},
                haloark::array("rho_kl", n, loaded));
  EXPECT_EQ(first_of(loaded, n), all_of(own));
}

}  // namespace
}  // namespace v0_1
