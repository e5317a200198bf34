#include "haloark/plan/detail/grid.hpp"

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

int checked_axis(int axis, int dimensions) {
  if (axis < 0 || axis >= dimensions)
    fail("there is no axis ", axis, " in a grid of ", dimensions, " dimensions");
  return axis;
}

void Grid::check() const {
  std::int64_t room = max_cells;
  for (const std::int64_t count : cells) {
    if (count < 1 || count > room) {
      fail("a grid needs at least one cell on each axis and at most 2^56 in all, not ",
           shape_text(cells, dimensions));
    }
    room /= count;
  }
}

Box3 Grid::owned_points(const Box3& block, const Centring& centring) const {
  Box3 points = held_points(block, centring);
  for (int axis = 0; axis < dimensions; ++axis) {
    if (periodic[axis] || block.hi[axis] != cells[axis]) points.hi[axis] = block.hi[axis];
  }
  return points;
}

std::string Grid::text(const Box3& box) const {
  std::string ranges;
  for (int axis = 0; axis < dimensions; ++axis) {
    ranges += concat(axis > 0 ? " x [" : "[", box.lo[axis], ", ", box.hi[axis], ')');
  }
  return ranges;
}

}  // namespace haloark::detail
