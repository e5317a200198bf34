#pragma once

#include <span>
#include <vector>

#include "haloark/core/detail/box_tree.hpp"
#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

/// Any boxes on any ranks.
class ListedPartition final : public Partition {
 public:
  /// `blocks` is sorted by rank and number. Throws if one is inside out.
  ListedPartition(const Grid& grid, std::vector<Block> blocks);

  /// Throws if a block reaches beyond the grid.
  void check_inside() const;
  /// Throws, naming both, if one of this rank's blocks overlaps another block.
  void check_apart(int rank) const;
  /// Throws, naming some, if cells belong to no block. No blocks may overlap.
  void check_complete() const;

  std::vector<Box3> boxes_of(int rank) const override;
  std::int64_t block_count() const override { return std::ssize(blocks_); }
  /// Those that are near each other follow each other.
  std::vector<Block> overlapping(const Box3& box) const override;

  bool has_gaps() const override { return missing_cells_ > 0; }

  /// The least box that holds all the blocks.
  Box3 bounds() const { return tree_.nodes().empty() ? Box3{} : tree_.nodes().front().box; }

 private:
  std::span<const Block> blocks_of(int rank) const;
  std::string name(const Block& block) const;
  [[noreturn]] void refuse_beyond(const Block& block) const;

  std::vector<Block> blocks_;
  BoxTree<3> tree_;
  std::uint64_t missing_cells_;  // once the blocks are known to be inside and apart
};

}  // namespace haloark::detail
