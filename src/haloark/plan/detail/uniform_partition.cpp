#include "haloark/plan/detail/uniform_partition.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

std::vector<int> divisors_falling(int number) {
  std::vector<int> divisors{1};
  for (int prime = 2; number > 1; ++prime) {
    if (prime > number / prime) prime = number;
    const std::size_t known = divisors.size();
    for (; number % prime == 0; number /= prime) {
      for (std::size_t i = 0; i < known; ++i)
        divisors.push_back(divisors[divisors.size() - known] * prime);
    }
  }
  std::ranges::sort(divisors, std::greater{});
  return divisors;
}

/// One axis cut among some ranks.
struct AxisSplit {
  int ranks;
  std::int64_t busy_ranks;
  std::int64_t widest_block;
};

std::vector<AxisSplit> cuts_allowed(const std::vector<int>& divisors, std::int64_t cells,
                                    std::int64_t wanted) {
  std::vector<AxisSplit> cuts;
  for (const int ranks : divisors) {
    if (wanted != 0 && wanted != ranks) continue;
    cuts.push_back({ranks, std::min<std::int64_t>(ranks, cells), share_start(cells, ranks, 1)});
  }
  return cuts;
}

/// Fewer idle ranks first, then less surface on the largest block.
std::pair<std::int64_t, std::int64_t> cost(int dimensions, const AxisSplit& x, const AxisSplit& y,
                                           const AxisSplit& z) {
  const std::int64_t surface = (x.widest_block + y.widest_block) * z.widest_block +
                               (dimensions == 3 ? x.widest_block * y.widest_block : 0);
  return {-x.busy_ranks * y.busy_ranks * z.busy_ranks, surface};
}

Index3 choose_rank_grid(const Grid& grid, int ranks, const Index3& wanted) {
  const std::vector<int> divisors = divisors_falling(ranks);
  const auto cuts = [&](int axis) {
    return cuts_allowed(divisors, grid.cells[axis], wanted[axis]);
  };
  const std::vector<AxisSplit> along_y = cuts(1);
  const std::vector<AxisSplit> along_z = cuts(2);

  // Ties go to cuts across the first axis, whose faces are contiguous in a host View.
  std::optional<Index3> best;
  std::pair<std::int64_t, std::int64_t> least;
  for (const AxisSplit& x : cuts(0)) {
    const int rest = ranks / x.ranks;
    auto z = along_z.rbegin();
    for (const AxisSplit& y : along_y) {
      while (z != along_z.rend() && std::int64_t{y.ranks} * z->ranks < rest) ++z;
      if (z == along_z.rend() || std::int64_t{y.ranks} * z->ranks != rest) continue;
      if (best && cost(grid.dimensions, x, y, *z) >= least) continue;
      least = cost(grid.dimensions, x, y, *z);
      best = Index3{x.ranks, y.ranks, z->ranks};
    }
  }
  if (!best) {
    fail("the rank grid ", shape_text(wanted, grid.dimensions), " does not fit ", ranks, " ranks");
  }
  return *best;
}

}  // namespace

UniformPartition::UniformPartition(const Grid& grid, int ranks, const Index3& rank_grid)
    : Partition(grid), rank_grid_(choose_rank_grid(grid, ranks, rank_grid)) {}

std::vector<Box3> UniformPartition::boxes_of(int rank) const {
  const std::int64_t column = rank / rank_grid_[2];
  return {block_at({column / rank_grid_[1], column % rank_grid_[1], rank % rank_grid_[2]}).box};
}

std::vector<Block> UniformPartition::overlapping(const Box3& box) const {
  const Box3 inside = intersection(box, {{}, grid().cells});
  if (inside.empty()) return {};
  Box3 positions;
  for (int axis = 0; axis < 3; ++axis) {
    const EvenCuts cuts = EvenCuts::of(grid().cells[axis], rank_grid_[axis]);
    positions.lo[axis] = cuts.block_of(inside.lo[axis]);
    positions.hi[axis] = cuts.block_of(inside.hi[axis] - 1) + 1;
  }
  std::vector<Block> blocks;
  for_each_index(positions, [&](const Index3& position) { blocks.push_back(block_at(position)); });
  return blocks;
}

Block UniformPartition::block_at(const Index3& position) const {
  Block block;
  for (int axis = 0; axis < 3; ++axis) {
    block.rank = static_cast<int>(block.rank * rank_grid_[axis] + position[axis]);
    block.box.lo[axis] = cut(axis, position[axis]);
    block.box.hi[axis] = cut(axis, position[axis] + 1);
  }
  return block;
}

}  // namespace haloark::detail
