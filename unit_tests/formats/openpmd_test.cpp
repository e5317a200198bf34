// openPMD into and out of Views. What the files hold is checked from Python.
#include "haloark/formats/openpmd.hpp"

#include "haloark/checkpoint/reader.hpp"
#include "support/file_shim.hpp"
#include "support/formats.hpp"

namespace {

using namespace support;
using haloark::field;
using haloark::OpenPmd;
using haloark::Portion;

std::vector<Vec3> vectors_in(const haloark::Decomposition<3>& grid, const haloark::Box<3>& box) {
  std::vector<Vec3> vectors;
  for (const auto& index : indices_in(box)) {
    const auto number = static_cast<double>(cell_number(grid, index));
    vectors.push_back({number, -number, number + 0.5});
  }
  return vectors;
}

class FormatOpenPmd : public FileTest, public testing::WithParamInterface<std::string> {
 protected:
  FormatOpenPmd() : FileTest("data_%03T" + GetParam()) {}

  /// Rank 0 has no particles.
  void save_sample(const OpenPmd& format) const {
    const NumberedField<float, 3> rho(grid, with_ghosts(grid, 1), Layout::left);
    const Array<Vec3> e("E", extents_of(with_ghosts(grid, 2)));
    e.assign(vectors_in(grid, with_ghosts(grid, 2)));
    Swarm swarm = uneven_swarm();
    save(format, field("rho", grid, rho.array), field("E", grid, e), electrons(swarm));
  }

  const haloark::Decomposition<3> grid = uneven_grid();
  const std::int64_t total = particles_before(ranks());
};

INSTANTIATE_TEST_SUITE_P(, FormatOpenPmd, testing::ValuesIn(container_extensions()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FormatOpenPmd);

TEST_P(FormatOpenPmd, ASpacingThatLeavesOutAnAxisIsRefused) {
  EXPECT_REFUSED(save_sample({.grid_spacing = {0.1, 0.1}}), "grid_spacing is 0 along axis 2");
}

TEST_P(FormatOpenPmd, MeshesLoadOnAnotherDecompositionAndAsAnotherType) {
  save_sample({.iteration = 5});
  const auto other = sliced(grid.cells(), 2);
  const auto rho = blank_field<std::int64_t>(other, Layout::strided);
  const Array<Vec3> e("E", extents_of(other.owned()), Layout::left);
  load(OpenPmd{}, field("rho", other, rho.array), field("5/meshes/E", other, e));
  EXPECT_TRUE(platform().is_idle());
  EXPECT_EQ(rho.array.values(), rho.unfilled);
  EXPECT_EQ(e.values(), vectors_in(other, other.owned()));
}

TEST_P(FormatOpenPmd, AnyBoxLoadsInSiUnits) {
  save_sample({.units = {{"E", {.si = 4}}}});
  const haloark::Box<3> box{{1, 2, 3}, {4 + rank(), 7, rank() == 1 ? 3 : 5}};
  const Array<Vec3> e("E", extents_of(box));
  load(OpenPmd{.si_units = true}, field("E", box, e));
  std::vector<Vec3> expected = vectors_in(grid, box);
  for (Vec3& vector : expected) vector *= 4.0;
  EXPECT_EQ(e.values(), expected);

  const haloark::Box<3> beyond{{0, 0, 0}, {1, 1, is_last_rank() ? 6 : 1}};
  EXPECT_REFUSED(load(OpenPmd{}, field("E", beyond, Array<Vec3>("E", extents_of(beyond)))),
                 "meshes/E", "does not contain");
}

TEST_P(FormatOpenPmd, ParticlesComeBackByPatchOrInAnyRange) {
  save_sample({});
  Swarm swarm;
  load(OpenPmd{}, electrons(swarm));
  EXPECT_EQ(swarm.numbers(), uneven_swarm().numbers());
  EXPECT_EQ(swarm.x.bytes(), uneven_swarm().x.bytes());

  const std::int64_t count = is_last_rank() ? 0 : total / 3;
  load(OpenPmd{}, electrons(swarm, Portion::range(total / 2, count)));
  EXPECT_EQ(swarm.numbers(), counting<std::int64_t>(count, total / 2));
  EXPECT_REFUSED(load(OpenPmd{}, electrons(swarm, Portion::range(total, is_last_rank() ? 1 : 0))),
                 "electrons");
}

TEST_P(FormatOpenPmd, MeshesParticlesAndValuesAreSavedOnNfs) {
  Swarm swarm = uneven_swarm();
  const NumberedField<float, 3> rho(grid, grid.owned(), Layout::left);
  std::string title = "on NFS";
  const std::vector records{field("rho", grid, rho.array), electrons(swarm),
                            haloark::value("title", title)};
  {
    PlayedNfs nfs;
    save(OpenPmd{}, records);
  }
  rho.array.assign({});
  swarm = Swarm();
  title.clear();
  load(OpenPmd{}, records);
  EXPECT_TRUE(rho.is_filled());
  EXPECT_EQ(swarm.numbers(), uneven_swarm().numbers());
  EXPECT_EQ(title, "on NFS");
}

TEST_P(FormatOpenPmd, OneCallLoadsASpeciesAndMigratesIt) {
  save_sample({});
  haloark::Migration migration(exec(), grid, {.lo = {0, 0, 0}, .hi = {1, 1, 1}});
  Swarm swarm;
  swarm.count = haloark::load_species(exec(), MPI_COMM_WORLD, path, {}, migration, "electrons",
                                      {{"id", swarm.id},
                                       {"flag", swarm.flag},
                                       {"position", swarm.x},
                                       {"moments", swarm.moments}})
                    .count;
  EXPECT_TRUE(swarm.is_complete(total));
  EXPECT_EQ(swarm.migrate(migration).sent, 0);
}

/// The positions of the species "e" that one rank is left with between walls at `lo` and `hi`.
template <class Real>
std::vector<Real> loaded_between(const Path& path, double lo, double hi, haloark::Boundary wall) {
  const auto line = haloark::Decomposition<1>::uniform(MPI_COMM_SELF, {8}, haloark::bounded);
  haloark::Migration migration(exec(), line, {{lo}, {hi}, {wall}, {wall}});
  Array<Real> x("x", {0});
  const std::size_t count =
      haloark::load_species(exec(), MPI_COMM_SELF, path, {}, migration, "e", {{"position", x}})
          .count;
  std::vector<Real> positions = x.first(count);
  std::ranges::sort(positions);
  return positions;
}

TEST_P(FormatOpenPmd, NoPositionIsRoundedOutOfTheDomain) {
  // The nearest float to 0.7 is below it. The last particle is on the wall, and so outside.
  const auto in_cell = array_of<double>("x", {0.7, 0.5, 0.99997, 1 - 0x1p-50, 1});
  const auto cell = array_of<int>("cell", {0, 10, 2047, 2047, 2047});
  save(OpenPmd{}, haloark::particles("e", rank() == 0 ? 5 : 0,
                                     {{"position/x", in_cell}, {"positionOffset/x", cell}}));
  const float first = std::nextafter(0.7F, 1.F);
  const float last = 2048 - 0x1p-13F;
  EXPECT_EQ(loaded_between<float>(path, 0.7, 2048, haloark::Boundary::absorbing),
            (std::vector{first, 10.5F, last, last}));
  EXPECT_EQ(loaded_between<float>(path, 0, 2048, haloark::Boundary::periodic),
            (std::vector{0.F, 0.7F, 10.5F, last, last}));
  EXPECT_EQ(loaded_between<double>(path, 0.7, 2048, haloark::Boundary::absorbing),
            (std::vector{0.7, 10.5, 2047 + 0.99997, 2048 - 0x1p-42}));
}

TEST_P(FormatOpenPmd, NorIsOneWhoseComponentsAreNamed) {
  const auto saved = array_of<Vec3>("saved", {{100, 1, 8 - 0x1p-40}});
  save(OpenPmd{}, haloark::particles("e", rank() == 0 ? 1 : 0, {{"position", saved}}));
  haloark::Migration migration(
      exec(), haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {8}, haloark::bounded),
      {{0}, {8}});
  Array<haloark::Vector<float, 3>> x("x", {0});
  const std::size_t count =
      haloark::load_species(exec(), MPI_COMM_WORLD, path, OpenPmd{}, migration, "e",
                            {{"position", haloark::as_position(x, {2})}})
          .count;
  EXPECT_EQ(x.first(count),
            std::vector(is_last_rank() ? 1 : 0, haloark::Vector<float, 3>{100, 1, 8 - 0x1p-21F}));
}

TEST(FormatOpenPmdSample, PositionsInTheLastCellStayInside) {
  NEEDS_HDF5();
  const Path sample = samples() / "reports/in_cell.h5";
  if (!std::filesystem::exists(sample)) GTEST_SKIP() << "needs " << sample;
  EXPECT_EQ(loaded_between<float>(sample, 0, 2048, haloark::Boundary::absorbing),
            (std::vector{0.25F, 10.5F, 1024.F, 2048 - 0x1p-13F}));
}

TEST_P(FormatOpenPmd, ListsTheIterationsOfASeries) {
  for (const int step : {20, 3}) save_sample({.iteration = step, .time = step / 2.0});
  const std::vector<haloark::OpenPmd::Iteration> all =
      haloark::OpenPmd::iterations(MPI_COMM_WORLD, path);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(std::tie(all[0].number, all[1].number, all[1].time), std::tuple(3, 20, 10.0));
  EXPECT_EQ(all[0].meshes, (Names{"E", "rho"}));
  EXPECT_EQ(all[0].species, Names{"electrons"});
  EXPECT_EQ(folder.names(), (Names{"data_003" + GetParam(), "data_020" + GetParam()}));

  const haloark::Reader file(MPI_COMM_WORLD, path, OpenPmd{.iteration = 20});
  EXPECT_EQ(file.record("20/meshes/E/y").shape, (Extents{11, 7, 5}));
  Swarm swarm;
  EXPECT_REFUSED(load(OpenPmd{}, electrons(swarm)), "2 iterations");
  EXPECT_REFUSED(load(OpenPmd{.iteration = 4}, electrons(swarm)), "no iteration 4");
}

TEST_P(FormatOpenPmd, ALinkThatHasLostItsNameIsDamage) {
  if (GetParam() != ".h5") GTEST_SKIP() << "only HDF5 has links";
  save_sample({});
  const Path file = folder / "data_000.h5";
  const std::string good = text_of(file);
  int tables = 0;
  // A table of links has 8 bytes of header, and each row starts with the offset of its name.
  for (auto at = good.find("SNOD"); at != std::string::npos;
       at = good.find("SNOD", at + 1), ++tables) {
    replace(file, std::string(good).replace(at + 8, 8, 8, '\0'));
    EXPECT_REFUSED(haloark::Reader(MPI_COMM_WORLD, file, OpenPmd{}), "data_000.h5\" is damaged");
  }
  EXPECT_GT(tables, 5);
}

TEST_P(FormatOpenPmd, AFailedSaveLeavesTheOldFile) {
  save_sample({});
  const NumberedField<double, 3> other(grid, grid.owned());
  EXPECT_REFUSED(save(OpenPmd{}, field("no good", grid, other.array)), "no good", "letters");
  EXPECT_REFUSED(save(OpenPmd{.units = {{"B", {}}}}, field("E", grid, other.array)), "\"B\"");
  EXPECT_REFUSED(haloark::save(exec(), MPI_COMM_WORLD, folder / ("missing/data" + GetParam()),
                               OpenPmd{}, field("E", grid, other.array)),
                 "missing/data", "No such file");
  EXPECT_EQ(folder.names(), Names{"data_000" + GetParam()});
  EXPECT_REFUSED(load(OpenPmd{}, field("B", grid, other.array)), "0/meshes/B", "0/meshes/rho");

  save(OpenPmd{}, field("B", grid, other.array));
  EXPECT_EQ(haloark::OpenPmd::iterations(MPI_COMM_WORLD, path).at(0).meshes, Names{"B"});
}

/// Run from Python, which judges the checkpoint that it leaves. The sample's 56 x 64 x 32 cells
/// have the units of its positions as their size.
TEST(Driven, RestartsFromPicongpu) {
  const Path sample = setting("HALOARK_TEST_SAMPLE");
  const haloark::Reader file(MPI_COMM_WORLD, sample, OpenPmd{});
  const auto grid =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {56, 64, 32}, haloark::bounded);
  Vec3 cell{};
  haloark::Domain<3> domain;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = std::string("550/particles/e/position/") + "xyz"[axis];
    cell[axis] = file.record(name).metadata.at("unitSI").numbers.at(0);
    domain.hi[axis] = cell[axis] * static_cast<double>(grid.cells()[axis]);
  }
  haloark::Migration migration(exec(), grid, domain);
  Array<Vec3> x("x", {0});
  Array<Vec3> p("p", {0});
  Array<double> charge("charge", {0});
  const std::vector<haloark::NamedAttribute> attributes{
      {"position", x}, {"momentum", p}, {"charge", charge}};
  const std::size_t count = haloark::load_species(exec(), MPI_COMM_WORLD, sample,
                                                  {.si_units = true}, migration, "e", attributes)
                                .count;
  EXPECT_TRUE(std::ranges::all_of(x.first(count), [&](const Vec3& position) {
    const Vec3 at = position / cell;
    return grid.owned().contains({std::int64_t(at[0]), std::int64_t(at[1]), std::int64_t(at[2])});
  }));

  std::vector records{haloark::particles("e", count, attributes)};
  const Array<haloark::Vector<float, 3>> b("B", extents_of(with_ghosts(grid, 1)));
  if (file.contains("550/meshes/B/x")) file.load(exec(), records.emplace_back(field("B", grid, b)));
  haloark::save(exec(), MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"), records);
}

}  // namespace
