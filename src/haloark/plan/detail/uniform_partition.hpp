#pragma once

#include <cstdint>
#include <vector>

#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

/// The cells of an axis, shared evenly among some blocks. The first blocks take the remainder.
struct EvenCuts {
  std::int64_t narrow = 1;
  std::int64_t wide_blocks = 0;

  static EvenCuts of(std::int64_t cells, std::int64_t blocks) {
    return {cells / blocks, cells % blocks};
  }

  HALOARK_INLINE std::int64_t start_of(std::int64_t block) const {
    return block * narrow + lesser(block, wide_blocks);
  }

  HALOARK_INLINE std::int64_t block_of(std::int64_t cell) const {
    const bool in_wide = cell < wide_blocks * (narrow + 1);
    const std::uint64_t number = in_wide ? cell : cell - wide_blocks;
    const std::uint64_t width = in_wide ? narrow + 1 : narrow;
    // Many processors divide 32 bits several times as fast.
    if ((number | width) >> 32U != 0) return static_cast<std::int64_t>(number / width);
    return static_cast<std::uint32_t>(number) / static_cast<std::uint32_t>(width);
  }
};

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
  std::int64_t block_count() const override { return Box3{{}, rank_grid_}.size(); }
  std::vector<Block> overlapping(const Box3& box) const override;
  std::optional<Index3> regular_ranks() const override { return rank_grid_; }

 private:
  Block block_at(const Index3& position) const;

  Index3 rank_grid_;
};

}  // namespace haloark::detail
