// Levels, tensors, descriptions and other types of number.
#include <limits>

#include "haloark/checkpoint/reader.hpp"
#include "support/block_field.hpp"
#include "support/files.hpp"
#include "support/point_field.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using haloark::field;
using haloark::value;
using Restart = FileTest;

/// The same blocks, cut in two and given to drawn ranks.
std::vector<Block> dealt_anew(const std::vector<Block>& blocks) {
  std::vector<Block> halves;
  for (const Block& block : blocks) {
    Box3 lower = block.box;
    Box3 upper = block.box;
    lower.hi[0] = upper.lo[0] = draw(block.box.lo[0], block.box.hi[0]);
    for (const Box3& box : {lower, upper})
      halves.push_back({static_cast<int>(draw(0, ranks() - 1)), 0, box});
  }
  return halves;
}

template <int Dim>
bool levels_come_back(const Path& path) {
  struct Level {
    Grid grid = draw_grid(Dim, 7);
    std::vector<Block> blocks = draw_blocks_with_gaps(grid, ranks());
    GhostRegion region = draw_region(Dim, 1);
    Extents further = draw_from<Extents>({{}, {2}, {3, 2}});

    BlockField::Values values() const {
      return [this](const Box3& block, const Index3& point, int component) {
        if (!held_by(grid, block, {.widths = {}, .centring = region.centring}).contains(point))
          return sentinel;
        return 100 * number_of(grid, original_of(grid, region.centring, point).value_or(Index3{})) +
               component;
      };
    }
    BlockField make_field() const { return {grid, own_boxes(blocks), region, 2, further}; }
    haloark::Record record(const char* name, const BlockField& data) const {
      return field(name, decomposition_of<Dim>(grid, blocks, {.gaps = true}), data.field());
    }
  };
  Level coarse;
  Level fine;
  const BlockField u = coarse.make_field();
  const BlockField v = fine.make_field();
  u.assign(coarse.values());
  v.assign(fine.values());
  const haloark::Checkpoint format{.piece_bytes = draw(96, 400),
                                   .parts = static_cast<int>(draw(1, 3))};
  haloark::save(exec(), MPI_COMM_WORLD, path, format, coarse.record("level0/u", u),
                fine.record("level1/u", v));
  haloark::verify(MPI_COMM_WORLD, path);

  bool is_right = true;
  for (const auto& [level, name] : {std::pair(&coarse, "level0/u"), {&fine, "level1/u"}}) {
    level->blocks = dealt_anew(level->blocks);
    const BlockField target = level->make_field();
    target.assign([](auto... /*anywhere*/) { return sentinel; });
    haloark::load(exec(), MPI_COMM_WORLD, path, level->record(name, target));
    is_right &= target.equals(level->values());
  }
  return on_all_ranks(is_right);
}

TEST_F(Restart, LevelsWithGapsAndTensorsComeBackOnOtherBlocks) {
  check_property(8, [&] { return levels_come_back<1>(path); });
  check_property(12, [&] { return levels_come_back<2>(path); });
  check_property(8, [&] { return levels_come_back<3>(path); });
}

TEST_F(Restart, PointsThatWereNeverSavedAreNamed) {
  using Box = haloark::Box<2>;
  const std::vector<Box> own(is_last_rank() ? 1 : 0, {{2, 0}, {6, 4}});
  const auto level = haloark::Decomposition<2>::from_boxes(MPI_COMM_WORLD, {8, 4}, haloark::bounded,
                                                           own, {.gaps = true});
  const auto number = [](int /*block*/, const haloark::Index<2>& point) {
    return 10.0 * point[0] + point[1];
  };
  save(field("u", level, haloark::Field(PointField<double, 2>(own, {}, number))));
  if (const FirstRanks one(1); one) {
    const haloark::Reader file(one.comm(), path);
    EXPECT_TRUE(file.record("u").has_gaps);
    EXPECT_EQ(file.decomposition<2>("u").blocks.back(), (std::vector<Box>{{{2, 0}, {6, 4}}}));
    const Array<double> u("u", {2, 1});
    file.load(exec(), field("u", Box{{4, 1}, {6, 2}}, u));
    EXPECT_REFUSED(file.load(exec(), field("u", Box{{5, 1}, {7, 2}}, u)), "\"u\"",
                   "[6, 7) x [1, 2)");
    EXPECT_EQ(u.values(), (std::vector{41.0, 51.0}));
  }
}

TEST_F(Restart, ATensorKeepsTheExtentsOfItsIndices) {
  using haloark::Axis;
  const auto line = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::bounded);
  const haloark::FieldOptions options{.axes = {Axis::x, Axis::component, Axis::component}};
  save(field("f", line, Array<int>("f", {1, 2, 3}, Layout::left).assign(counting(6, rank())),
             options));
  EXPECT_EQ(haloark::Reader(MPI_COMM_WORLD, path).record("f").component_shape, (Extents{2, 3}));
  EXPECT_REFUSED(load(field("f", line, Array<int>("f", {1, 3, 2}), options)), "2 x 3", "3 x 2");
  const Array<int> loaded("f", {1, 2, 3});
  load(field("f", line, loaded, options));
  EXPECT_EQ(loaded.values(), counting(6, rank()));
}

TEST_F(Restart, ARecordCarriesItsDomainTimeAndUnit) {
  const auto grid = haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {8, 2}, haloark::bounded);
  const NumberedField<double, 2> rho(grid, grid.owned());
  Swarm swarm = uneven_swarm();
  haloark::Domain<2> domain{{0, 0}, {1, 1}};
  double time = 0;
  const std::vector records{field("rho", grid, rho.array)
                                .with_domain(domain, 1e-6)
                                .with_time(time, 1e-15)
                                .with_unit({2, {-3, 1}}),
                            electrons(swarm).with_unit("moments", {.si = 7})};
  domain = {{-1, 0}, {3, 0.3}};
  domain.edges[1] = {0, 0.1, 0.3};
  domain.upper_boundary[0] = haloark::Boundary::reflecting;
  time = 0.1;
  save(records);

  const haloark::Reader file(MPI_COMM_WORLD, path);
  const haloark::Domain<2> saved = file.domain<2>("rho");
  EXPECT_EQ(std::tie(saved.lo, saved.hi, saved.edges[1]),
            std::tie(domain.lo, domain.hi, domain.edges[1]));
  EXPECT_EQ(saved.upper_boundary[0], haloark::Boundary::reflecting);
  const haloark::Metadata metadata = file.record("rho").metadata;
  for (const auto& [key, first] : {std::pair("time", 0.1),
                                   {"timeUnitSI", 1e-15},
                                   {"gridUnitSI", 1e-6},
                                   {"gridSpacing", 0.5},
                                   {"unitSI", 2.0},
                                   {"unitDimension", -3.0}})
    EXPECT_EQ(metadata.at(key).numbers.at(0), first) << key;
  EXPECT_EQ(file.record("electrons/moments").metadata.at("unitSI").numbers, std::vector{7.0});
  EXPECT_TRUE(file.record("electrons/id").metadata.empty());
  EXPECT_REFUSED(file.domain<3>("rho"), "\"rho\"");
  EXPECT_REFUSED(file.domain<3>("electrons"), "\"electrons");
}

TEST_F(Restart, ADescriptionThatCannotHoldIsRefused) {
  const auto grid = uneven_grid();
  const haloark::Record rho = field("rho", grid, Array<float>("rho", extents_of(grid.owned())));
  Swarm swarm;
  EXPECT_REFUSED(save(rho.with_domain(haloark::Domain<2>{{0, 0}, {1, 1}})), "\"rho\"", "2 axes");
  EXPECT_REFUSED(save(rho.with_domain(haloark::Domain<3>{})), "\"rho\"");
  EXPECT_REFUSED(save(rho.with_time(std::numeric_limits<double>::infinity())), "\"rho\"", "time");
  EXPECT_REFUSED(save(rho.with_unit({.si = 0})), "\"rho\"", "unit");
  EXPECT_REFUSED(save(electrons(swarm).with_unit("speed", {})), "\"speed\"");
  if (ranks() > 1) {
    EXPECT_REFUSED(save(rho.with_time(rank())), "disagree", "times");
  }
}

template <class From, class To>
void expect_widened(const Path& path) {
  using Limits = std::numeric_limits<From>;
  const std::vector<From> ends{Limits::lowest(), Limits::min(), Limits::max()};
  haloark::save(exec(), MPI_COMM_WORLD, path, haloark::array("a", 3, array_of("a", ends)),
                value("v", ends[2]));
  const Array<To> wide("wide", {3});
  int count = 0;
  To single{};
  haloark::load(exec(), MPI_COMM_WORLD, path, haloark::array("a", count, wide), value("v", single));
  EXPECT_EQ(wide.values(), std::vector<To>(ends.begin(), ends.end()));
  EXPECT_EQ(single, static_cast<To>(ends[2]));
}

template <class From, class To>
void expect_not_widened(const Path& path) {
  haloark::save(exec(), MPI_COMM_WORLD, path, value("v", From{1}));
  To single{};
  EXPECT_REFUSED(haloark::load(exec(), MPI_COMM_WORLD, path, value("v", single)), ".narrow = true");
}

TEST_F(Restart, ATypeLoadsIntoAnyThatHoldsAllItsValues) {
  expect_widened<float, double>(path);
  expect_widened<std::int32_t, std::int64_t>(path);
  expect_widened<std::uint32_t, std::int64_t>(path);
  expect_widened<std::int32_t, double>(path);
  expect_widened<std::int16_t, float>(path);
  expect_not_widened<double, float>(path);
  expect_not_widened<std::int64_t, double>(path);
  expect_not_widened<std::int32_t, float>(path);
  expect_not_widened<std::int32_t, std::uint64_t>(path);
  expect_not_widened<std::uint64_t, std::int64_t>(path);
  expect_not_widened<float, std::int64_t>(path);

  const auto grid = uneven_grid();
  save(field("rho", grid, NumberedField<float, 3>(grid, grid.owned()).array));
  const NumberedField<double, 3> rho(grid, with_ghosts(grid, 1), Layout::left);
  rho.array.assign(std::vector<double>(rho.filled.size(), sentinel));
  load(field("rho", grid, rho.array));
  EXPECT_EQ(rho.array.values(), rho.unfilled);
}

/// The last rank has the one value that is in doubt.
template <class To, class From>
To narrowed(const Path& path, From last) {
  haloark::save(exec(), MPI_COMM_WORLD, path,
                haloark::array("a", 2, array_of<From>("a", {1, is_last_rank() ? last : 1})));
  Array<To> narrow("narrow", {2});
  int count = 0;
  haloark::load(exec(), MPI_COMM_WORLD, path, haloark::Checkpoint{.narrow = true},
                haloark::array("a", count, narrow));
  return is_last_rank() ? narrow.values()[1] : static_cast<To>(last);
}

TEST_F(Restart, NarrowingIsCheckedValueByValue) {
  EXPECT_EQ(narrowed<std::int32_t>(path, std::int64_t{-2147483648}), -2147483648);
  EXPECT_EQ(narrowed<float>(path, 0.1), 0.1F);
  EXPECT_EQ(narrowed<int>(path, 3.0), 3);
  EXPECT_REFUSED(narrowed<std::int32_t>(path, std::int64_t{2147483648}), "\"a\"", "2147483648");
  EXPECT_REFUSED(narrowed<std::uint32_t>(path, -1), "\"a\"", "-1");
  EXPECT_REFUSED(narrowed<float>(path, 1e39), "\"a\"", "1e+39");
  EXPECT_REFUSED(narrowed<int>(path, 3.5), "\"a\"", "3.5");
  EXPECT_REFUSED(narrowed<double>(path, Swarm::first_id), "\"a\"");
}

}  // namespace
