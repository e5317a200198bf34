#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

/// Any boxes on any ranks, in a tree of bounding boxes that takes n log n to build.
class ListedPartition final : public Partition {
 public:
  /// `blocks` is sorted by rank and number. Throws if one is inside out or beyond the grid.
  ListedPartition(const Grid& grid, std::vector<Block> blocks);

  /// Throws, naming both, if one of this rank's blocks overlaps another block.
  void check_apart(int rank) const;
  /// Throws, naming some, if cells belong to no block. No blocks may overlap.
  void check_complete() const;

  std::vector<Box3> boxes_of(int rank) const override;
  std::vector<Block> overlapping(const Box3& box) const override;

  std::vector<TreeEntry> flat_tree() const override;

 private:
  struct Member {
    Index3 corner;
    std::size_t block;
  };
  /// A subtree's nodes are adjacent, its root first.
  struct Node {
    Box3 bounds;
    std::span<Member> members;
    std::size_t end = 0;  // of its subtree

    bool is_leaf() const { return members.size() <= 16; }
  };

  void build_tree();
  std::span<const Block> blocks_of(int rank) const;
  std::string name(const Block& block) const;

  std::vector<Block> blocks_;
  std::vector<Member> members_;
  std::vector<Node> nodes_;
};

}  // namespace haloark::detail
