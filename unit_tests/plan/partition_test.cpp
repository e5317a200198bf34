#include <algorithm>

#include "haloark/plan/detail/listed_partition.hpp"
#include "haloark/plan/detail/regions.hpp"
#include "haloark/plan/detail/uniform_partition.hpp"
#include "support/checks.hpp"
#include "support/drawn_grid.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using namespace haloark::detail;

TEST(UniformPartition, TilesTheGridOnceAndEvenly) {
  check_property(1000, [] {
    const Grid grid = draw_grid(static_cast<int>(draw(1, 3)), 9);
    const auto ranks = static_cast<int>(draw(1, 36));
    const UniformPartition partition(grid, ranks,
                                     {0, grid.dimensions < 2 ? 1 : 0, grid.dimensions < 3 ? 1 : 0});
    bool right = true;
    std::int64_t cells = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Box3 box = partition.boxes_of(rank).at(0);
      cells += box.size();
      const auto found = partition.overlapping(box);
      right &= box.empty() || (found.size() == 1 && found[0].rank == rank && found[0].box == box);
      for (int axis = 0; axis < 3; ++axis)
        right &= partition.boxes_of(0)[0].extent(axis) - box.extent(axis) <= 1;
    }
    return right && cells == Box3{{}, grid.cells}.size();
  });
}

TEST(UniformPartition, ChoosesTheLeastSurface) {
  EXPECT_EQ(UniformPartition({3, {64, 64, 64}}, 8, {}).rank_grid(), (Index3{2, 2, 2}));
  EXPECT_EQ(UniformPartition({3, {64, 32, 32}}, 2, {}).rank_grid(), (Index3{2, 1, 1}));
  EXPECT_EQ(UniformPartition({3, {8, 8, 800}}, 7, {}).rank_grid(), (Index3{1, 1, 7}));
  EXPECT_EQ(UniformPartition({3, {64, 64, 64}}, 16, {1, 0, 0}).rank_grid(), (Index3{1, 4, 4}));
  EXPECT_EQ(UniformPartition({3, {4000, 4000, 4000}}, 1'000'000, {}).rank_grid(),
            Index3::filled(100));
  EXPECT_REFUSED(UniformPartition({3, {8, 8, 8}}, 6, {4, 0, 0}), "4 x 0 x 0", "6 ranks");
}

TEST(ListedPartition, FindsWhatASearchOfAllBlocksFinds) {
  check_property(1000, [] {
    const Grid grid = draw_grid(3, 12);
    const std::vector<Block> blocks = draw_blocks(grid, 9);
    const ListedPartition partition(grid, blocks);
    for (int rank = 0; rank < 9; ++rank) partition.check_apart(rank);
    partition.check_complete();
    const Box3 query = shifted({{}, {draw(0, 9), draw(0, 9), draw(0, 9)}},
                               {draw(-3, 9), draw(-3, 9), draw(-3, 9)});
    const auto meets = [&](const Block& block) { return !intersection(block.box, query).empty(); };
    const std::vector<Block> found = partition.overlapping(query);
    return std::ranges::all_of(found, meets) &&
           std::ssize(found) == std::ranges::count_if(blocks, meets);
  });
}

TEST(Regions, SplitABlockAsTheStencilAndTheWallsDo) {
  check_property(1000, [] {
    const Grid grid = draw_grid(static_cast<int>(draw(1, 3)), 7);
    const std::vector<Block> blocks = draw_blocks(grid, 1);
    const ListedPartition partition(grid, blocks);
    const Topology topology(partition);
    const Box3 block = blocks.front().box;
    const GhostRegion region = draw_region(grid.dimensions, 2);
    const Regions regions(topology, 0, block, region.widths, region.centring);
    const Box3 held = held_by(grid, block, region);
    const auto is_owned = [&](const Index3& point) {
      return owns(grid, block, region.centring, point);
    };

    bool right = regions.ghosted().size() == held.size();
    std::int64_t listed = regions.interior().size();
    for (const Box3& box : regions.rim()) listed += box.size();
    for (const auto& wall : regions.walls()) listed += wall.box.size();
    for_each_index(held, [&](const Index3& point) {
      const Index3 local = point - held.lo;
      const bool inner =
          is_owned(point - region.widths.lower) && is_owned(point + region.widths.upper);
      const bool beyond = !original_of(grid, region.centring, point);
      right &= regions.interior().contains(local) == inner;
      right &= std::ranges::any_of(regions.rim(), [&](const Box3& box) {
                 return box.contains(local);
               }) == (is_owned(point) && !inner);
      right &= std::ranges::any_of(regions.walls(), [&](const auto& wall) {
                 return wall.box.contains(local);
               }) == beyond;
      listed -= is_owned(point) || beyond ? 1 : 0;
    });
    return right && listed == 0;
  });
}

}  // namespace
