#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

/// The cuts so far are a tree of these, with its root first.
struct BisectionNode {
  int lower = 0;  // the node for the cells below the cut, and the next for the others; 0 in a leaf
  Index3 cut{};   // the first index above it on its axis, and 0 on the others
  Index3 planes{};  // of a leaf: add a cell's index to get the number of its plane across each axis
};

/// Calls `add(plane, amount)` for the three planes through a cell.
template <class Amount, class Add>
HALOARK_INLINE void add_to_planes(const BisectionNode* tree, const Index3& cell, Amount amount,
                                  const Add& add) {
  const BisectionNode* node = tree;
  while (node->lower != 0) {
    const bool is_below =
        cell[0] < node->cut[0] || cell[1] < node->cut[1] || cell[2] < node->cut[2];
    node = tree + node->lower + (is_below ? 0 : 1);
  }
  const Index3 planes = node->planes + cell;
  add(planes[0], amount);
  add(planes[1], amount);
  add(planes[2], amount);
}

/// Sets the weight of each of the tree's planes, over all ranks and with the same bits on each.
using WeighPlanes = std::function<void(std::span<const BisectionNode>, std::span<double>)>;

inline constexpr std::int64_t max_bisected_cells = 1 << 24;  // along one axis

/// Where cuts may fall.
struct CutRules {
  std::int64_t least_width = 1;
  Vector<bool, 3> keep_whole{};
  std::int64_t multiple = 1;
};

/// Orthogonal recursive bisection: a box for each rank, all of about the same weight. Throws if the
/// rules allow too few boxes.
std::vector<Box3> bisect(const Grid& grid, int ranks, const CutRules& rules,
                         const WeighPlanes& weigh);

}  // namespace haloark::detail
