#include "haloark/plan/detail/regions.hpp"

#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/bins.hpp"
#include "haloark/plan/detail/ownership.hpp"

namespace haloark::detail {

Regions::Regions(const Topology& topology, int grid, const Box3& block, const Widths& widths,
                 const Centring& centring)
    : topology_(topology),
      grid_(grid),
      block_(block),
      widths_(widths),
      centring_(topology.grid(grid).own_axes_of(centring)),
      ghosted_(block.empty() ? Box3{block.lo, block.lo}
                             : grown(topology.grid(grid).held_points(block, centring), widths)) {}

Box3 Regions::owned() const {
  if (!topology_.has_plain_owners(centring_))
    fail(
        "beside a gap or a joined side, the nodes, edges or faces that a block owns are no box: "
        "call owned_boxes");
  return local(topology_.grid(grid_).owned_points(block_, centring_));
}

std::vector<Box3> Regions::owned_boxes() const {
  std::vector<Box3> boxes = Ownership(topology_).owned(grid_, {.box = block_}, centring_);
  for (Box3& box : boxes) box = local(box);
  return boxes;
}

Box3 Regions::interior() const {
  const Grid& grid = topology_.grid(grid_);
  Box3 surely_owned = grid.owned_points(block_, centring_);
  if (!topology_.has_plain_owners(centring_)) {
    surely_owned = block_;
    for (int axis = 0; axis < 3; ++axis) {
      if (centring_.nodal[axis] && block_.lo[axis] == 0) ++surely_owned.lo[axis];
    }
  }
  return local(grown(surely_owned, {-widths_.lower, -widths_.upper}));
}

std::vector<Box3> Regions::rim() const {
  std::vector<Box3> boxes = owned_boxes();
  subtract(boxes, interior());
  return boxes;
}

std::vector<Wall<3>> Regions::walls() const {
  std::vector<Wall<3>> found = topology_.walls(grid_, ghosted_, centring_);
  for (Wall<3>& wall : found) wall.box = local(wall.box);
  return found;
}

std::vector<Box3> Regions::uncovered() const {
  std::vector<Box3> boxes{ghosted_};
  for (const Wall<3>& wall : topology_.walls(grid_, ghosted_, centring_)) subtract(boxes, wall.box);
  Ownership ownership(topology_);
  for (const Image& image : ownership.images_of_owned(grid_, ghosted_, centring_))
    ownership.subtract_held(boxes, image, ghosted_);
  boxes = joined(std::move(boxes));
  for (Box3& box : boxes) box = local(box);
  return boxes;
}

}  // namespace haloark::detail
