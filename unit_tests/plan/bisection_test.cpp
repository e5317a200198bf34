#include "haloark/plan/detail/bisection.hpp"

#include <algorithm>

#include "haloark/plan/detail/listed_partition.hpp"
#include "support/checks.hpp"
#include "support/drawn_grid.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using namespace haloark::detail;

struct WeightedCell {
  Index3 cell;
  double weight = 0;
};

WeighPlanes weighing(const std::vector<WeightedCell>& cells) {
  return [&cells](std::span<const BisectionNode> tree, std::span<double> planes) {
    for (const auto& [cell, weight] : cells)
      add_to_planes(tree.data(), cell, weight,
                    [&](std::int64_t plane, double amount) { planes[plane] += amount; });
  };
}

TEST(Bisection, TilesTheGridWithWideEnoughBlocksWheneverTheyFit) {
  check_property(1000, [] {
    const Grid grid = draw_grid(static_cast<int>(draw(1, 3)), 12);
    const std::int64_t width = draw(1, 3);
    std::int64_t room = 1;
    for (const std::int64_t cells : grid.cells) room *= std::max<std::int64_t>(cells / width, 1);
    const auto ranks = static_cast<int>(draw_flag() ? std::min<std::int64_t>(room, 40)
                                                    : draw(1, std::min<std::int64_t>(room, 40)));
    std::vector<WeightedCell> cells(draw(0, 5));
    for (auto& [cell, weight] : cells) {
      cell = {draw(0, grid.cells[0] - 1), draw(0, grid.cells[1] - 1), draw(0, grid.cells[2] - 1)};
      weight = static_cast<double>(draw(1, 100));
    }
    std::vector<Block> blocks;
    bool wide = true;
    for (const Box3& box : bisect(grid, ranks, {width}, weighing(cells))) {
      blocks.push_back({static_cast<int>(blocks.size()), 0, box});
      for (int axis = 0; axis < 3; ++axis)
        wide &= box.extent(axis) >= std::min(width, grid.cells[axis]);
    }
    const ListedPartition partition(grid, blocks);
    for (int rank = 0; rank < ranks; ++rank) partition.check_apart(rank);
    partition.check_complete();
    return wide && std::ssize(blocks) == ranks;
  });
}

TEST(Bisection, CutsWhereTheWeightIsShared) {
  const std::vector<WeightedCell> cells{
      {{0, 0, 0}, 4}, {{1, 0, 0}, 3}, {{2, 0, 0}, 1}, {{9, 0, 0}, 4}};
  const std::vector<Box3> boxes = bisect({1, {10, 1, 1}}, 3, {}, weighing(cells));
  EXPECT_EQ(boxes.at(0).hi[0], 1);
  EXPECT_EQ(boxes.at(1).hi[0], 3);
}

}  // namespace
