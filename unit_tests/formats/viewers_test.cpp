// Files for other programs. Here they load back, and viewers_test.py has those programs read them.
#include "haloark/checkpoint/reader.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/formats/vtkhdf.hpp"
#include "support/file_shim.hpp"
#include "support/formats.hpp"

namespace {

using namespace support;
using haloark::Centring;
using haloark::Decomposition;
using haloark::OpenPmd;
using haloark::VtkHdf;

/// The domain's corner is (1, 2, 3), and a value is x + 10 y + 100 z at its own place, plus `bias`.
template <int Dim>
class PlacedFields {
 public:
  explicit PlacedFields(Decomposition<Dim> grid, double bias = 0)
      : grid_(std::move(grid)), bias_(bias) {
    for (int axis = 0; axis < Dim; ++axis)
      domain_.hi[axis] = (domain_.lo[axis] = 1 + axis) + (2 << axis);
  }

  haloark::Record add(const std::string& name, const Centring& centring = {}) {
    std::vector<AnyArray> views;
    for (haloark::Box<Dim> points : grid_.blocks()) {
      for (int axis = 0; axis < Dim && !points.empty(); ++axis)
        points.hi[axis] += centring.nodal[axis] ? 1 : 0;
      std::vector<double> values;
      for (const auto& point : indices_in(points)) values.push_back(value_at(point, centring));
      views.push_back(arrays_.emplace_back(name, extents_of(points)).assign(values));
      values_.push_back(values);
    }
    return haloark::field(name, grid_, haloark::Field::per_block(views, {.centring = centring}))
        .with_domain(domain_);
  }

  /// Whether `load` brings all the values back.
  bool are_restored_by(const std::function<void()>& load) const {
    for (const Array<double>& array : arrays_) array.assign({});
    load();
    return std::ranges::equal(arrays_, values_, {}, &Array<double>::values);
  }

 private:
  double value_at(const haloark::Index<Dim>& point, const Centring& centring) const {
    double value = bias_;
    for (int axis = 0, factor = 1; axis < Dim; ++axis, factor *= 10) {
      const std::int64_t cells = grid_.cells()[axis];
      const auto index =
          static_cast<double>(grid_.is_periodic(axis) ? point[axis] % cells : point[axis]);
      value += factor * (domain_.lo[axis] + (index + (centring.nodal[axis] ? 0 : 0.5)) *
                                                (2 << axis) / static_cast<double>(cells));
    }
    return value;
  }

  Decomposition<Dim> grid_;
  double bias_;
  haloark::Domain<Dim> domain_;
  std::vector<Array<double>> arrays_;
  std::vector<std::vector<double>> values_;
};

/// The last of several ranks has no cell.
template <int Dim>
Decomposition<Dim> four_cells_a_side(bool is_periodic) {
  const int busy = std::max(ranks() - 1, 1);
  haloark::Box<Dim> own{{}, haloark::Index<Dim>::filled(4)};
  own.lo[0] = 4 * rank() / busy;
  own.hi[0] = 4 * (rank() + 1) / busy;
  return Decomposition<Dim>::from_boxes(MPI_COMM_WORLD, haloark::Index<Dim>::filled(4),
                                        haloark::Vector<bool, Dim>::filled(is_periodic),
                                        std::vector(rank() < busy ? 1 : 0, own));
}

/// E on the edges, B on the faces, and a scalar of each centring.
template <int Dim>
std::vector<haloark::Record> every_centring(PlacedFields<Dim>& fields) {
  std::vector<haloark::Record> records;
  for (int axis = 0; axis < 3; ++axis) {
    records.push_back(fields.add(std::string("E/") + "xyz"[axis], Centring::edge(axis)));
    records.push_back(fields.add(std::string("B/") + "xyz"[axis], Centring::face(axis)));
  }
  for (int bits = 0; bits < 1 << Dim; ++bits)
    records.push_back(fields.add("s" + std::to_string(bits),
                                 {{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0}}));
  return records;
}

/// Rank r has r times `each` particles. Number i is at (i, 2 i, 3 i), with a momentum of i along x.
template <int Dim>
haloark::Record numbered_species(const std::string& name, int each) {
  const int count = each * rank();
  std::vector<haloark::Vector<double, Dim>> x(count);
  std::vector<Vec3> p(count);
  for (int i = 0; i < count; ++i) {
    p[i][0] = (count * (rank() - 1) + 2.0 * i) / 2;
    for (int axis = 0; axis < Dim; ++axis) x[i][axis] = (axis + 1) * p[i][0];
  }
  return haloark::particles(name, count + 0,
                            {{"position", array_of("x", x)}, {"momentum", array_of("p", p)}})
      .with_constant("mass", 2.0)
      .with_unit("mass", {.si = 3, .dimension = {0, 1}})
      .with_constant("charge", -1.0)
      .with_constant("weighting", 5.0F);
}

template <int Dim>
void save_each_kind(const Path& folder, const std::string& extension) {
  for (const bool is_periodic : {false, true}) {
    PlacedFields<Dim> fields(four_cells_a_side<Dim>(is_periodic));
    const std::vector<haloark::Record> meshes = every_centring(fields);
    std::vector<haloark::Record> records = meshes;
    records.insert(records.end(),
                   {numbered_species<Dim>("e", 4), numbered_species<Dim>("none", 0)});
    const Path path =
        folder / (std::to_string(Dim) + (is_periodic ? "d_periodic" : "d_walls") + extension);
    if (extension == ".vtkhdf") {
      haloark::save(exec(), MPI_COMM_WORLD, path, VtkHdf{}, records);
      continue;
    }
    haloark::save(exec(), MPI_COMM_WORLD, path, OpenPmd{}, records);
    EXPECT_TRUE(fields.are_restored_by([&] {
      haloark::load(exec(), MPI_COMM_WORLD, path, OpenPmd{}, meshes);
    })) << path;
  }
}

/// Its patch lies further along x in each step, and in step 1 there is none.
template <int Dim>
Decomposition<Dim> fine_level(int step) {
  std::vector<haloark::Box<Dim>> own;
  for (int block = rank(); block < 2 && step != 1; block += ranks()) {
    own.push_back({haloark::Index<Dim>::filled(2), haloark::Index<Dim>::filled(6)});
    own.back().hi[0] = (own.back().lo[0] = 2 * (step + block)) + 2;
  }
  return Decomposition<Dim>::from_boxes(MPI_COMM_WORLD, haloark::Index<Dim>::filled(8),
                                        haloark::bounded, own, {.gaps = true});
}

/// Steps 0, 1 and 2, whose fields have 1000 times that as their bias. Step 1 has no particles.
template <int Dim>
void save_runs(const Path& folder, const std::string& extension, bool variable_based = false) {
  for (int step = 0; step < 3; ++step) {
    const auto add = [&](const std::string& name, const std::vector<haloark::Record>& records) {
      const Path path =
          folder /
          std::to_string(Dim).append(name).append(variable_based ? "_steps" : "").append(extension);
      extension == ".vtkhdf" ? haloark::save(exec(), MPI_COMM_WORLD, path,
                                             VtkHdf{.time = step / 2.0, .append = true}, records)
                             : haloark::save(exec(), MPI_COMM_WORLD, path,
                                             OpenPmd{.iteration = step,
                                                     .time = step / 2.0,
                                                     .append = true,
                                                     .variable_based = variable_based},
                                             records);
    };
    PlacedFields<Dim> coarse(four_cells_a_side<Dim>(false), 1000 * step);
    PlacedFields<Dim> fine(fine_level<Dim>(step), 1000 * step);
    std::vector<haloark::Record> records = every_centring(coarse);
    records.push_back(numbered_species<Dim>("e", step == 1 ? 0 : 4 + step));
    add("d_run", records);
    add("d_levels", {coarse.add("u"), fine.add("u_lvl1")});
  }
}

TEST(Driven, SavesForViewers) {
  const Path folder = setting("HALOARK_TEST_PATH");
  std::vector<std::string> extensions = container_extensions();
  extensions.emplace_back(".vtkhdf");
  for (const std::string& extension : extensions) {
    save_each_kind<1>(folder, extension);
    save_each_kind<2>(folder, extension);
    save_each_kind<3>(folder, extension);
    save_runs<2>(folder, extension);
    save_runs<3>(folder, extension);
    if (extension == ".bp") save_runs<2>(folder, extension, /*variable_based=*/true);
  }
}

class FormatSeries : public FileTest, public testing::WithParamInterface<std::string> {
 protected:
  FormatSeries() : FileTest("run" + GetParam()) {}

  std::vector<std::int64_t> iterations() const {
    std::vector<std::int64_t> numbers;
    for (const auto& iteration : OpenPmd::iterations(MPI_COMM_WORLD, path))
      numbers.push_back(iteration.number);
    return numbers;
  }

  const Decomposition<2> grid = four_cells_a_side<2>(false);
};

INSTANTIATE_TEST_SUITE_P(, FormatSeries, testing::ValuesIn(container_extensions()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FormatSeries);

TEST_P(FormatSeries, EveryCentringLoadsBack) {
  save_each_kind<1>(folder / "", GetParam());
  save_each_kind<2>(folder / "", GetParam());
  save_each_kind<3>(folder / "", GetParam());
  EXPECT_EQ(haloark::Reader(MPI_COMM_WORLD, folder / ("2d_walls" + GetParam()), OpenPmd{})
                .record("E/x")
                .shape,
            (Extents{4, 5}));
}

TEST_P(FormatSeries, ComponentsThatCannotShareARecordAreRefused) {
  PlacedFields<2> coarse(grid);
  PlacedFields<2> fine(fine_level<2>(0));
  EXPECT_REFUSED(save(OpenPmd{}, coarse.add("E/x"), fine.add("E/y")), "E/y", "gridSpacing");
  EXPECT_REFUSED(
      save(OpenPmd{}, coarse.add("E/x"), coarse.add("E/y").with_unit({.dimension = {1}})), "E/y",
      "unitDimension");
  const auto other = sliced<2>({8, 8}, 0);
  const auto small = sliced<2>({8, 6}, 0);
  const NumberedField<double, 2> wide(other, other.owned());
  const NumberedField<double, 2> narrow(small, small.owned());
  EXPECT_REFUSED(save(OpenPmd{}, haloark::field("E/x", small, narrow.array),
                      haloark::field("E/y", other, wide.array)),
                 "E/x", "another grid");
  EXPECT_EQ(folder.names(), Names{});
}

TEST_P(FormatSeries, EachAppendedIterationLoadsBack) {
  for (const bool variable_based : {false, true}) {
    if (variable_based && GetParam() != ".bp") continue;
    save_runs<2>(folder / "", GetParam(), variable_based);
    const std::string ending = (variable_based ? "_steps" : "") + GetParam();
    for (const int step : {2, 0, 1}) {
      PlacedFields<2> coarse(grid, 1000 * step);
      EXPECT_TRUE(coarse.are_restored_by([&, meshes = every_centring(coarse)] {
        haloark::load(exec(), MPI_COMM_WORLD, folder / ("2d_run" + ending),
                      OpenPmd{.iteration = step}, meshes);
      }));
      PlacedFields<2> fine(fine_level<2>(step), 1000 * step);
      EXPECT_TRUE(fine.are_restored_by([&, level = fine.add("u_lvl1")] {
        haloark::load(exec(), MPI_COMM_WORLD, folder / ("2d_levels" + ending),
                      OpenPmd{.iteration = step}, level);
      }));

      // A Reader that has listed one iteration finds the others.
      const haloark::Reader file(MPI_COMM_WORLD, folder / ("2d_run" + ending),
                                 OpenPmd{.iteration = 1});
      std::size_t count = 9;
      Array<double> mass("mass", {0});
      file.load(exec(),
                haloark::particles(std::to_string(step) + "/particles/e", count, {{"mass", mass}}));
      EXPECT_EQ(mass.first(count), std::vector<double>(step == 1 ? 0 : (4 + step) * rank(), 2));
    }
    PlacedFields<2> elsewhere(fine_level<2>(2));
    EXPECT_REFUSED(haloark::load(exec(), MPI_COMM_WORLD, folder / ("2d_levels" + ending),
                                 OpenPmd{.iteration = 0}, elsewhere.add("u_lvl1")),
                   "u_lvl1", "lacks the points");
  }
}

TEST_P(FormatSeries, ARefusedAppendLeavesTheSeries) {
  PlacedFields<2> fields(grid);
  const haloark::Record u = fields.add("u");
  save(OpenPmd{.iteration = 3}, u);
  save(OpenPmd{.iteration = 1, .append = true}, numbered_species<2>("e", 2));
  EXPECT_REFUSED(save(OpenPmd{.iteration = 3, .append = true}, u), "has iteration 3 already");
  EXPECT_REFUSED(save(OpenPmd{.iteration = 4, .append = true, .variable_based = true}, u),
                 GetParam() == ".bp" ? "iterationEncoding" : ".bp5");
  EXPECT_REFUSED(save(OpenPmd{.iteration = 4, .append = true}, fields.add("no good")), "no good");
  EXPECT_EQ(iterations(), (Extents{1, 3}));
  EXPECT_EQ(folder.names(), Names{"run" + GetParam()});
  save(OpenPmd{.iteration = 4}, u);
  EXPECT_EQ(iterations(), Extents{4});
}

TEST_P(FormatSeries, OneRankListsTheFilesAndOnlyThoseThatAreWanted) {
  const Path pattern = folder / ("step_%03T" + GetParam());
  for (int step = 0; step < 4; ++step)
    haloark::save(exec(), MPI_COMM_WORLD, pattern, OpenPmd{.iteration = step},
                  numbered_species<1>("e", step));
  const auto steps_opened_by = [&](const OpenPmd& format) {
    std::set<char> steps;
    const FileFaults spy([&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      if (const auto at = file.find("step_00"); call == FileCall::open && at != std::string::npos)
        steps.insert(file[at + 7]);
      return Fate{};
    });
    const haloark::Reader reader(MPI_COMM_WORLD, folder / ("step_%T" + GetParam()), format);
    EXPECT_EQ(reader.counts("2/particles/e").back(), 2 * (ranks() - 1));
    return std::string(steps.begin(), steps.end());
  };
  EXPECT_REFUSED(
      haloark::save(exec(), MPI_COMM_WORLD, pattern, OpenPmd{.iteration = 2, .append = true}),
      "has iteration 2 already");
  EXPECT_EQ(steps_opened_by({}), rank() == 0 ? "0123" : "");
  EXPECT_EQ(steps_opened_by({.iteration = 2}), rank() == 0 ? "2" : "");
}

TEST(FormatVtkHdf, RefusesWhatItCannotShowTruly) {
  NEEDS_HDF5();
  const Folder folder;
  const auto append = [&](double time, const auto&... records) {
    haloark::save(exec(), MPI_COMM_WORLD, folder / "run.vtkhdf",
                  VtkHdf{.time = time, .append = true}, records...);
  };
  PlacedFields<2> coarse(four_cells_a_side<2>(false));
  PlacedFields<2> fine(fine_level<2>(0));
  const haloark::Record u = coarse.add("u");
  EXPECT_REFUSED(append(0, u, haloark::value("step", 1)), "step", "only fields and particles");
  EXPECT_REFUSED(append(0, u, fine.add("u_lvl1"), numbered_species<2>("e", 1)), "levels");
  EXPECT_REFUSED(append(0, u, coarse.add("v"), fine.add("u_lvl1")), "the same fields");
  EXPECT_REFUSED(append(0, u, fine.add("u_lvl1", Centring::node())), "middles of cells");
  append(1, u);
  const std::string before = text_of(folder / "run.vtkhdf");
  EXPECT_REFUSED(append(1, u), "at the time 1");
  EXPECT_REFUSED(append(2, coarse.add("v")), "CellData/v is new");
  EXPECT_REFUSED(append(2, u.with_domain(haloark::Domain<2>{{0, 0}, {2, 4}})), "another Origin");
  EXPECT_EQ(text_of(folder / "run.vtkhdf"), before);
}

TEST(FormatConstants, AreAnAttributeOfACheckpoint) {
  const Folder folder;
  const auto save = [&](const haloark::Record& record) {
    haloark::save(exec(), MPI_COMM_WORLD, folder / "e.hark", record);
  };
  save(numbered_species<3>("e", 5));
  std::size_t count = 0;
  Array<float> weighting("weighting", {0});
  haloark::load(
      exec(), MPI_COMM_WORLD, folder / "e.hark",
      haloark::particles("e", count, {{"weighting", weighting}}).with_constant("spin", 1));
  EXPECT_EQ(weighting.first(count), std::vector<float>(5L * rank(), 5));
  EXPECT_REFUSED(save(numbered_species<3>("e", 5).with_constant("momentum", 1)), "two records",
                 "e/momentum");
  if (ranks() > 1) {
    EXPECT_REFUSED(save(numbered_species<3>("e", 5).with_constant("spin", rank())), "constants");
  }
}

}  // namespace
