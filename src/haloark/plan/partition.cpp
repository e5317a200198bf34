#include "haloark/plan/partition.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

void check_cells(const Grid& grid) {
  std::int64_t room = Partition::max_cells;
  for (const std::int64_t cells : grid.cells) {
    if (cells < 1 || cells > room) {
      fail("a grid needs at least one cell on each axis and at most 2^56 in all, not ",
           shape_text(grid.cells, grid.dimensions));
    }
    room /= cells;
  }
}

std::vector<std::int64_t> divisors_falling(std::int64_t number) {
  std::vector<std::int64_t> divisors;
  for (std::int64_t divisor = 1; divisor * divisor <= number; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor * divisor != number) divisors.push_back(number / divisor);
  }
  std::sort(divisors.rbegin(), divisors.rend());
  return divisors;
}

/// Fewer idle ranks first, then less surface on the largest block.
std::pair<std::int64_t, std::int64_t> cost(const Grid& grid, const Index3& rank_grid) {
  std::int64_t busy = 1;
  Box3 block;
  for (int axis = 0; axis < 3; ++axis) {
    busy *= std::min(rank_grid[axis], grid.cells[axis]);
    block.hi[axis] = share_start(grid.cells[axis], rank_grid[axis], 1);
  }
  std::int64_t surface = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) surface += block.size() / block.hi[axis];
  return {-busy, surface};
}

Index3 choose_rank_grid(const Grid& grid, int ranks, const Index3& wanted) {
  const auto allowed = [&](int axis, std::int64_t count) {
    return wanted[axis] == 0 || wanted[axis] == count;
  };
  // Ties go to cuts across the first axis, whose faces are contiguous in a host View.
  const auto divisors = divisors_falling(ranks);
  std::optional<Index3> best;
  for (const std::int64_t first : divisors) {
    for (const std::int64_t second : divisors) {
      const Index3 candidate{first, second, ranks / first / second};
      if (first * second * candidate[2] != ranks) continue;
      if (!allowed(0, first) || !allowed(1, second) || !allowed(2, candidate[2])) continue;
      if (!best || cost(grid, candidate) < cost(grid, *best)) best = candidate;
    }
  }
  if (!best) {
    fail("the rank grid ", shape_text(wanted, grid.dimensions), " does not fit ", ranks, " ranks");
  }
  return *best;
}

}  // namespace

Partition::Partition(const Grid& grid, int ranks, const Index3& rank_grid) : grid_(grid) {
  check_cells(grid);
  rank_grid_ = choose_rank_grid(grid, ranks, rank_grid);
}

Box3 Partition::box(int rank) const {
  const std::int64_t column = rank / rank_grid_[2];
  return block_at({column / rank_grid_[1], column % rank_grid_[1], rank % rank_grid_[2]}).box;
}

std::vector<Block> Partition::overlapping(const Box3& box) const {
  const Box3 inside = intersection(box, {{}, grid_.cells});
  if (inside.empty()) return {};
  Box3 positions;
  for (int axis = 0; axis < 3; ++axis) {
    positions.lo[axis] = position_of(axis, inside.lo[axis]);
    positions.hi[axis] = position_of(axis, inside.hi[axis] - 1) + 1;
  }
  std::vector<Block> blocks;
  for_each_index(positions, [&](const Index3& position) { blocks.push_back(block_at(position)); });
  return blocks;
}

Block Partition::block_at(const Index3& position) const {
  Block block;
  for (int axis = 0; axis < 3; ++axis) {
    block.rank = static_cast<int>(block.rank * rank_grid_[axis] + position[axis]);
    block.box.lo[axis] = cut(axis, position[axis]);
    block.box.hi[axis] = cut(axis, position[axis] + 1);
  }
  return block;
}

std::int64_t Partition::position_of(int axis, std::int64_t cell) const {
  const std::int64_t narrow = grid_.cells[axis] / rank_grid_[axis];
  const std::int64_t wide_blocks = grid_.cells[axis] % rank_grid_[axis];
  const std::int64_t wide_cells = wide_blocks * (narrow + 1);
  return cell < wide_cells ? cell / (narrow + 1) : wide_blocks + (cell - wide_cells) / narrow;
}

}  // namespace haloark::detail
