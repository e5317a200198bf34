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

std::int64_t most_blocks(const Grid& grid, const CutRules& rules) {
  std::int64_t room = 1;
  for (int axis = 0; axis < 3; ++axis) {
    std::int64_t blocks = 1;
    for (std::int64_t cut = 1, last = 0; cut + rules.least_width <= grid.cells[axis]; ++cut) {
      if (cut % rules.multiple != 0 || cut - last < rules.least_width) continue;
      last = cut;
      ++blocks;
    }
    room *= rules.keep_whole[axis] ? 1 : blocks;
  }
  return room;
}

TEST(Bisection, KeepsAxesWholeAndCutsOnMultiplesWheneverTheBlocksFit) {
  check_property(500, [] {
    const Grid grid = draw_grid(static_cast<int>(draw(1, 3)), 14);
    const CutRules rules{
        draw(1, 4), {draw(0, 2) == 2, draw(0, 2) == 2, draw(0, 2) == 2}, draw(1, 4)};
    const std::int64_t room = most_blocks(grid, rules);
    const std::vector<WeightedCell> cells{
        {{draw(0, grid.cells[0] - 1), draw(0, grid.cells[1] - 1), draw(0, grid.cells[2] - 1)}, 1}};
    const auto ranks = static_cast<int>(draw(1, std::min<std::int64_t>(room + 1, 30)));
    if (ranks > room)
      return static_cast<bool>(
          is_refused([&] { bisect(grid, ranks, rules, weighing(cells)); }, {}));
    std::int64_t covered = 0;
    bool right = true;
    for (const Box3& box : bisect(grid, ranks, rules, weighing(cells))) {
      covered += box.size();
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t least = rules.keep_whole[axis] ? INT64_MAX : rules.least_width;
        right &= box.lo[axis] % rules.multiple == 0 &&
                 box.extent(axis) >= std::min(least, grid.cells[axis]);
      }
    }
    return right && covered == Box3{{}, grid.cells}.size();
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
