#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

/// The same cells in fewer boxes: those that continue each other are joined. The boxes are
/// disjoint.
std::vector<Box3> joined(std::vector<Box3> boxes);

/// The median extent along each axis of the boxes that are not empty.
Index3 median_extents(std::span<const Box3> boxes);

/// A coarse grid over the cells. A table by bin tells a kernel at once which few blocks are near a
/// cell.
class Bins {
 public:
  /// Bins of about the size of the median block, or smaller if there are few blocks, but not below
  /// `least`. Whatever the blocks' sizes, the number that meet `covered` grows only with the number
  /// of blocks.
  Bins(const Grid& grid, std::span<const Box3> blocks, std::span<const Box3> covered,
       const Index3& least);

  /// A cell's bin has the key `sum((cell[axis] >> shift(axis)) * step(axis))`.
  int shift(int axis) const { return static_cast<int>(shifts_[axis]); }
  std::int64_t step(int axis) const { return steps_[axis]; }

  /// Calls `visit` with the key of each bin that meets the cells.
  template <class Visit>
  void for_each_meeting(const Box3& cells, const Visit& visit) const {
    for_each_index(bins_of(cells, shifts_), [&](const Index3& bin) { visit(dot(bin, steps_)); });
  }
  Box3 cells_of(std::int64_t key) const;

 private:
  static Box3 bins_of(const Box3& cells, const Index3& shifts);

  Box3 all_;
  Index3 shifts_{};
  Index3 steps_{};
};

}  // namespace haloark::detail
