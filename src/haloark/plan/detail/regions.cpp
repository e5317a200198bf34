#include "haloark/plan/detail/regions.hpp"

#include <algorithm>

namespace haloark::detail {
namespace {

/// Takes what lies outside `inner` along `axis` off `rest`, and visits those parts.
template <class Visit>
void peel(Box3& rest, const Box3& inner, int axis, const Visit& visit) {
  Box3 below = rest;
  Box3 above = rest;
  below.hi[axis] = rest.lo[axis] = std::clamp(inner.lo[axis], rest.lo[axis], rest.hi[axis]);
  above.lo[axis] = rest.hi[axis] = std::clamp(inner.hi[axis], rest.lo[axis], rest.hi[axis]);
  if (!below.empty()) visit(Side::lower, below);
  if (!above.empty()) visit(Side::upper, above);
}

}  // namespace

Regions::Regions(const Grid& grid, const Box3& block, const Widths& widths,
                 const Centring& centring)
    : grid_(grid),
      widths_(widths),
      ghosted_(block.empty() ? Box3{block.lo, block.lo}
                             : grown(grid.held_points(block, centring), widths)),
      owned_(block.empty() ? Box3{} : shifted(grid.owned_points(block, centring), -ghosted_.lo)),
      domain_(shifted(grid.all_points(centring), -ghosted_.lo)) {}

Box3 Regions::interior() const {
  const Box3 inner = grown(owned_, {-widths_.lower, -widths_.upper});
  return inner.empty() ? Box3{} : inner;
}

std::vector<Box3> Regions::rim() const {
  std::vector<Box3> boxes;
  Box3 rest = owned_;
  for (int axis = 0; axis < 3; ++axis) {
    peel(rest, interior(), axis, [&](Side /*side*/, const Box3& box) { boxes.push_back(box); });
  }
  return boxes;
}

// The last axis takes the corners, so that conditions applied axis by axis read settled values.
std::vector<Wall<3>> Regions::walls() const {
  std::vector<Wall<3>> found;
  Box3 rest = shifted(ghosted_, -ghosted_.lo);
  for (int axis = grid_.dimensions - 1; axis >= 0; --axis) {
    if (grid_.periodic[axis]) continue;
    peel(rest, domain_, axis,
         [&](Side side, const Box3& box) { found.push_back({axis, side, box}); });
  }
  std::ranges::stable_sort(found, {}, &Wall<3>::axis);
  return found;
}

}  // namespace haloark::detail
