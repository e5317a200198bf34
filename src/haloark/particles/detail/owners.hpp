#pragma once

#include <cstdint>

#include "haloark/particles/detail/positions.hpp"
#include "haloark/plan/detail/uniform_partition.hpp"

// The tables by which a kernel finds the block that has a cell.
namespace haloark::detail {

struct SearchAxis {
  DomainAxis domain;
  // See Bins.
  std::int64_t bin_step = 0;
  int bin_shift = 0;
  // On a uniform partition.
  int own_block = 0;
  int rank_step = 0;  // from one block to the next; 0 if the axis is not cut
  EvenCuts cuts{};
};

/// A BoxTree's node, with the owner of its block.
struct OwnerNode {
  static constexpr int inner = -1;

  Box3 cells;
  int owner = inner;
  int number = 0;  // among its owner's blocks
  int end = 0;
};

/// Null if the tree has no block with the cell.
HALOARK_INLINE const OwnerNode* block_with(const OwnerNode* nodes, int root, const Index3& cell) {
  for (int i = root, end = nodes[root].end; i < end;) {
    const bool inside = nodes[i].cells.contains(cell);
    if (inside && nodes[i].owner != OwnerNode::inner) return nodes + i;
    i = inside ? i + 1 : nodes[i].end;
  }
  return nullptr;
}

}  // namespace haloark::detail
