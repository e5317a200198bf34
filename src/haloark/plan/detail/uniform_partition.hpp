#pragma once

#include <cstdint>
#include <vector>

#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

/// One block a rank, numbered like an MPI Cartesian communicator. Any rank's block is computed on
/// demand, so nothing here grows with the number of ranks.
class UniformPartition final : public Partition {
 public:
  /// A 0 in `rank_grid` leaves that axis to be chosen, for the least surface.
  UniformPartition(const Grid& grid, int ranks, const Index3& rank_grid);

  const Index3& rank_grid() const { return rank_grid_; }

  /// The first cell of the block at `position` along `axis`.
  std::int64_t cut(int axis, std::int64_t position) const {
    return share_start(grid().cells[axis], rank_grid_[axis], position);
  }

  /// The block is empty where an axis has more ranks than cells.
  std::vector<Box3> boxes_of(int rank) const override;
  std::vector<Block> overlapping(const Box3& box) const override;
  std::vector<std::int64_t> cuts(int axis) const override;

 private:
  Block block_at(const Index3& position) const;
  std::int64_t position_of(int axis, std::int64_t cell) const;

  Index3 rank_grid_;
};

}  // namespace haloark::detail
