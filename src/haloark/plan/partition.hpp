#pragma once

#include <cstdint>
#include <vector>

#include "haloark/core/box.hpp"

namespace haloark::detail {

/// Where share number `share` of `total` things starts. The first shares take the remainder.
constexpr std::int64_t share_start(std::int64_t total, std::int64_t shares, std::int64_t share) {
  const std::int64_t remainder = total % shares;
  return total / shares * share + (share < remainder ? share : remainder);
}

struct Block {
  int rank = 0;
  Box3 box;
};

struct Grid {
  int dimensions = 3;
  Index3 cells{1, 1, 1};
  Vector<bool, 3> periodic{};
};

/// A grid cut into one block a rank, numbered like an MPI Cartesian communicator. Any rank's block
/// is computed on demand, so nothing here grows with the number of ranks.
class Partition {
 public:
  static constexpr std::int64_t max_cells = std::int64_t{1} << 56;

  /// A 0 in `rank_grid` leaves that axis to be chosen, for the least surface.
  Partition(const Grid& grid, int ranks, const Index3& rank_grid);

  const Grid& grid() const { return grid_; }
  const Index3& rank_grid() const { return rank_grid_; }

  /// The first cell of the block at `position` along `axis`.
  std::int64_t cut(int axis, std::int64_t position) const {
    return share_start(grid_.cells[axis], rank_grid_[axis], position);
  }

  /// Empty where an axis has more ranks than cells.
  Box3 box(int rank) const;

  /// The blocks that share a cell with `box`, by rising rank.
  std::vector<Block> overlapping(const Box3& box) const;

 private:
  Block block_at(const Index3& position) const;
  std::int64_t position_of(int axis, std::int64_t cell) const;

  Grid grid_;
  Index3 rank_grid_{};
};

}  // namespace haloark::detail
