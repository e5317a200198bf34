// Decompositions with gaps, and what moves between them.
#include <algorithm>
#include <map>

#include "haloark/formats/raw.hpp"
#include "haloark/grid/balance_blocks.hpp"
#include "haloark/grid/box_copy.hpp"
#include "haloark/grid/redistribution.hpp"
#include "haloark/particles/balance.hpp"
#include "support/block_field.hpp"
#include "support/point_field.hpp"
#include "support/property.hpp"
#include "support/steady.hpp"

namespace {

using namespace support;
using haloark::detail::resized;
using Level = haloark::Decomposition<2>;
using Box2 = haloark::Box<2>;

Level level_of(const std::vector<Box2>& boxes, const haloark::Index<2>& cells = {8, 8}) {
  std::vector<Box2> own;
  for (std::size_t i = rank(); i < boxes.size(); i += ranks()) own.push_back(boxes[i]);
  return Level::from_boxes(MPI_COMM_WORLD, cells, haloark::periodic, own, {.gaps = true});
}

/// Blocks with gaps, and boxes that lie anywhere around their grid.
template <int Dim>
struct Overlap {
  Overlap() {
    for (std::int64_t count = draw(0, 2 * ranks() + 1); count > 0; --count) {
      Box3 box{{}, {1, 1, 1}};
      for (int axis = 0; axis < Dim; ++axis) {
        box.lo[axis] = draw(-4, grid.cells[axis] + 2);
        box.hi[axis] = box.lo[axis] + draw(axis == 0 ? 0 : 1, Dim == 3 ? 4 : 9);
      }
      boxes.push_back({static_cast<int>(draw(0, ranks() - 1)), 0, box});
    }
    for (const Block& block : blocks) {
      for (const Index3& point : indices_in(held_by(grid, block.box, region)))
        held.insert(number(point));
    }
  }

  std::int64_t number(const Index3& point) const {
    const auto original = original_of(grid, region.centring, point);
    return original ? number_of(grid, *original) : -1;
  }
  BlockField::Values times(std::int64_t factor) const {
    return [=, this](const Box3&, const Index3& point, int component) {
      return 7 + (held.contains(number(point)) ? factor * (2 * number(point) + component + 7) : 0);
    };
  }

  Grid grid = draw_grid(Dim, 6);
  GhostRegion region{.widths = {}, .centring = draw_centring()};
  std::vector<Block> blocks = draw_blocks_with_gaps(grid, ranks());
  std::vector<Block> boxes;
  std::set<std::int64_t> held;
};

template <int Dim>
bool copies_the_overlap() {
  const Overlap<Dim> drawn;
  const auto level = decomposition_of<Dim>(drawn.grid, drawn.blocks, {.gaps = true});
  const std::vector<Box3> wanted = own_boxes(drawn.boxes);
  haloark::BoxCopy copy(exec(), level, resized<Dim>(wanted));
  const BlockField source(drawn.grid, own_boxes(drawn.blocks), drawn.region, 2);
  const BlockField target(drawn.grid, wanted, drawn.region, 2);
  source.assign([&](const Box3&, const Index3& point, int component) {
    return 2 * drawn.number(point) + component + 7;
  });
  target.assign(drawn.times(0));
  copy.add(source.field(), target.field());
  bool right = target.equals(drawn.times(1));
  source.assign(drawn.times(3));
  copy.copy(source.field(), target.field());
  right &= target.equals(drawn.times(3));

  for (int box = 0; box < std::ssize(wanted); ++box) {
    const auto uncovered = copy.uncovered(box, drawn.region.centring);
    for (const Index3& point : indices_in(held_by(drawn.grid, wanted[box], drawn.region))) {
      right &= std::ranges::count_if(uncovered, [&](const auto& one) {
                 return one.contains(resized<Dim>(point));
               }) == (drawn.held.contains(drawn.number(point)) ? 0 : 1);
    }
  }

  std::map<std::int64_t, std::int64_t> times_wanted;
  for (const Block& box : drawn.boxes) {
    for (const Index3& point : indices_in(held_by(drawn.grid, box.box, drawn.region)))
      ++times_wanted[drawn.number(point)];
  }
  source.assign([](const Box3&, const Index3&, int) { return 0; });
  copy.add_back(target.field(), source.field());
  haloark::Halo(exec(), level, 0).sync(haloark::Reduction::sum, source.field());
  return on_all_ranks(
      right && source.equals([&](const Box3& block, const Index3& point, int component) {
        return times_wanted[drawn.number(point)] * drawn.times(3)(block, point, component);
      }));
}

TEST(BoxCopy, MovesAndAddsTheOverlapWithAnyBoxes) {
  for (const auto& property : {copies_the_overlap<1>, copies_the_overlap<2>, copies_the_overlap<3>})
    check_property(5, property);
}

TEST(BoxCopy, IsAsSteadyAsAFill) {
  const auto line =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {4 * ranks()}, haloark::periodic);
  haloark::BoxCopy copy(exec(), line, {line.owned().grown(1)});
  const Array<double> owned("owned", {4});
  const Array<double> wanted("wanted", {6});
  const int peers = std::min(ranks() - 1, 2);
  expect_steady(peers, [&] { copy.copy(owned, wanted); });
  expect_steady(peers, [&] { copy.add(owned, wanted); });
  expect_steady(peers, [&] { copy.add_back(wanted, owned); });
  EXPECT_REFUSED(copy.copy(owned, Array<double>("long", {8})), "\"long\" is 8", "must be 6");
  EXPECT_REFUSED(copy.add(owned, Array<float>("floats", {6})), "cannot add", "float32");
}

TEST(BoxCopy, RanksThatMakeOppositeCallsBothHearOfIt) {
  const FirstRanks two(2);
  if (!two) return;
  const auto line = haloark::Decomposition<1>::uniform(two.comm(), {4}, haloark::bounded);
  const Array<double> owned("owned", {2});
  const Array<double> wanted("wanted", {2});
  for (const int copier : {0, 1}) {
    haloark::BoxCopy copy(exec(), line, std::vector(rank(), line.blocks_of(0).front()));
    EXPECT_REFUSED(rank() == copier ? copy.copy(owned, wanted) : copy.add_back(wanted, owned),
                   "disagree");
  }
}

TEST(BoxCopy, RefusesAFineViewOnTheCoarsenedLevel) {
  const auto fine =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {8 * ranks()}, haloark::bounded);
  const auto coarse = fine.coarsened(2);
  haloark::BoxCopy down(exec(), coarse, {coarse.owned()});
  const Array<double> wanted("wanted", {4});
  EXPECT_REFUSED(down.copy(Array<double>("fine", {10}), wanted), "\"fine\"", "restricted");
  down.copy(array_of("ghosted", counting(6, 0.0)), wanted);
  EXPECT_EQ(wanted.values(), counting(4, 1.0));
  const haloark::Halo wide(exec(), coarse, 3);
  down.copy(array_of("ghosted", counting(10, 0.0)), wanted);
  EXPECT_EQ(wanted.values(), counting(4, 3.0));
  EXPECT_EQ((Box2{{-3, 1}, {5, 4}}.coarsened({2, 3}).refined({1, 2})), (Box2{{-2, 0}, {3, 4}}));
  EXPECT_REFUSED(Box2().coarsened(0), "at least 1");
  EXPECT_REFUSED(Box2().refined({2, -2}), "at least 1");
}

TEST(BoxCopy, RefusesImpossibleBoxesOnEveryRank) {
  const Level level = level_of({{{0, 0}, {4, 4}}});
  const auto want = [&](const Box2& box) {
    return haloark::BoxCopy(exec(), level, std::vector(is_last_rank() ? 1 : 0, box));
  };
  EXPECT_REFUSED(want({{3, 3}, {2, 4}}), "[3, 2) x [3, 4)", "ends before");
  EXPECT_REFUSED(want({{0, 0}, {1000, 1000}}), "periodic images");
  EXPECT_REFUSED(haloark::BoxCopy(exec(), level, level.refined(2)), "8 x 8", "16 x 16");
}

TEST(Gaps, AreRefusedUnlessAllowedAndOverlapsAlways) {
  EXPECT_REFUSED(Level::from_boxes(MPI_COMM_WORLD, {8, 8}, haloark::periodic, {}), "gap of 64",
                 ".gaps");
  EXPECT_REFUSED(level_of({{{0, 0}, {4, 4}}, {{3, 3}, {5, 5}}}), "rank 0's box [0, 4) x [0, 4)",
                 "[3, 5) x [3, 5)", "overlaps");
  EXPECT_TRUE(level_of({}).has_gaps());
  EXPECT_FALSE(level_of({{{0, 0}, {8, 8}}}).has_gaps());
}

TEST(Gaps, AreRefusedWhereValuesWouldBeLost) {
  const Level level = level_of({{{0, 0}, {4, 4}}});
  const Level larger = level_of({{{0, 0}, {4, 6}}});
  const PointField<double, 2> u(level.blocks(), {},
                                [](int, const haloark::Index<2>&) { return 1; });
  const haloark::Field field = u;
  EXPECT_REFUSED(haloark::Redistribution(exec(), larger, level), "[0, 4) x [0, 6)",
                 "gap in the target");
  EXPECT_REFUSED(haloark::Redistribution(exec(), level, larger), "gap in the source", "BoxCopy");
  EXPECT_REFUSED(balance(exec(), level, field), "balance_blocks");
  haloark::Halo halo(exec(), level, 0);
  EXPECT_REFUSED(halo.fill_axis(0, field), "gaps");
  EXPECT_REFUSED(halo.shift(0, 1, field), "gaps");
  const Folder folder;
  EXPECT_REFUSED(save(exec(), MPI_COMM_WORLD, folder / "level.bin", haloark::Raw{},
                      haloark::field("u", level, field)),
                 "gaps");
}

TEST(Levels, AreCoarsenedAndRefinedOnTheSameRanks) {
  const Level level = level_of({{{0, 0}, {4, 6}}, {{6, 3}, {8, 9}}}, {8, 9});
  const Level coarse = level.coarsened({2, 3});
  EXPECT_EQ(coarse.cells(), (haloark::Index<2>{4, 3}));
  EXPECT_EQ(coarse.blocks_of(1 % ranks()).back(), (Box2{{3, 1}, {4, 3}}));
  EXPECT_EQ(coarse.refined({2, 3}).blocks(), level.blocks());
  EXPECT_TRUE(coarse.has_gaps() && coarse.is_periodic(1));
  EXPECT_REFUSED(level.coarsened(2), "the grid [0, 8) x [0, 9)");
  EXPECT_REFUSED(level.coarsened({4, 1}), "box [6, 8) x [3, 9)");
  EXPECT_REFUSED(level.refined(0), "at least 1");
  EXPECT_EQ((Box2{{0, 2}, {4, 4}}).grown(1).coarsened(2), (Box2{{-1, 0}, {3, 3}}));
  EXPECT_EQ((Box2{{-1, 2}, {4, 4}}).refined(3), (Box2{{-3, 6}, {12, 12}}));
}

/// The least that the costliest of so many stretches can cost.
double least_greatest(const std::vector<double>& costs, int stretches) {
  std::vector<double> best(costs.size() + 1, 1e300);
  best[0] = 0;
  for (; stretches > 0; --stretches) {
    for (std::size_t end = costs.size(); end > 0; --end) {
      double sum = 0;
      for (std::size_t first = end; first-- > 0;)
        best[end] = std::min(best[end], std::max(best[first], sum += costs[first]));
    }
  }
  return best.back();
}

TEST(BalanceBlocks, CutsTheCurveAsWellAsCanBeAndFieldsFollow) {
  check_property(5, [] {
    const Grid grid = draw_grid(3, 7);
    const auto level =
        decomposition_of<3>(grid, draw_blocks_with_gaps(grid, ranks()), {.gaps = true});
    const auto cost_of = [](const Box3& box) {
      return static_cast<double>(1 + scramble(dot(box.lo, {1, 8, 64})) % 9);
    };
    std::vector<double> costs;
    for (const Box3& box : level.blocks()) costs.push_back(cost_of(box));
    const auto even = balance_blocks(level, costs);

    costs.clear();
    double greatest = 0;
    for (int other = 0; other < ranks(); ++other) {
      double sum = 0;
      for (const Box3& box : even.blocks_of(other)) sum += costs.emplace_back(cost_of(box));
      greatest = std::max(greatest, sum);
    }
    const auto number = [&](int, const Index3& point) { return number_of(grid, point); };
    const PointField<std::int64_t, 3> before(level.blocks(), {}, number);
    const PointField<std::int64_t, 3> after(even.blocks(), {},
                                            [](int, const Index3&) { return -1; });
    redistribute(exec(), level, even, before, after);
    return on_all_ranks(greatest == least_greatest(costs, ranks()) && after.equals(number));
  });
}

template <int Dim>
void expect_adjacent_blocks() {
  const haloark::Box<Dim> all{{}, haloark::Index<Dim>::filled(8)};
  std::vector<haloark::Box<Dim>> cells;
  for (const auto& cell : indices_in(all))
    cells.push_back({cell, cell + haloark::Index<Dim>::filled(1)});
  cells.resize(rank() == 0 ? cells.size() : 0);
  const auto even = balance_blocks(
      haloark::Decomposition<Dim>::from_boxes(MPI_COMM_WORLD, all.hi, haloark::bounded, cells),
      std::vector(cells.size(), 0.0));
  const auto blocks = even.blocks();
  EXPECT_FALSE(blocks.empty());
  EXPECT_LE(std::ssize(blocks), (all.size() + ranks() - 1) / ranks());
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    const auto step = blocks[i].lo - blocks[i - 1].lo;
    EXPECT_EQ(dot(step, step), 1);
  }
}

TEST(BalanceBlocks, GivesARankBlocksThatTouch) {
  expect_adjacent_blocks<1>();
  expect_adjacent_blocks<2>();
  expect_adjacent_blocks<3>();
}

TEST(BalanceBlocks, RefusesBadCostsOnEveryRank) {
  const Level level = level_of({{{0, 0}, {4, 4}}});
  EXPECT_REFUSED(balance_blocks(level, {}), "rank 0 has 1 blocks", "0 costs");
  EXPECT_REFUSED(balance_blocks(level, std::vector(level.blocks().size(), -1.0)),
                 "[0, 4) x [0, 4) costs -1");
}

}  // namespace
