#include "haloark/plan/detail/topology.hpp"

#include <algorithm>

#include "haloark/core/detail/box_tree.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/bins.hpp"

namespace haloark::detail {
namespace {

/// Further than any ghost.
constexpr std::int64_t far_away = 16 * max_cells;

Box3 periods_meeting(const Grid& grid, const Box3& points) {
  return images_within(grid, {-points.lo, points.hi - grid.cells});
}

/// The points beyond a side, within `span` along the other axes.
Box3 beyond(const Grid& grid, int axis, Side side, const Centring& centring, Box3 span) {
  span.lo[axis] = side == Side::lower ? -far_away : grid.all_points(centring).hi[axis];
  span.hi[axis] = side == Side::lower ? 0 : far_away;
  return span;
}

/// Where a seam reaches the end of its side, it takes the corner too.
Box3 beyond(const Grid& grid, const Seam& seam, const Centring& centring) {
  Box3 span{seam.cells.lo, seam.cells.hi + grid.extra_points(centring)};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis]) continue;
    if (seam.cells.lo[axis] == 0) span.lo[axis] = -far_away;
    if (seam.cells.hi[axis] == grid.cells[axis]) span.hi[axis] = far_away;
  }
  return beyond(grid, seam.axis, seam.side, centring, span);
}

/// Those of the axes that are not periodic, the last first.
std::vector<std::pair<int, Side>> bounded_sides(const Grid& grid) {
  std::vector<std::pair<int, Side>> sides;
  for (int axis = grid.dimensions - 1; axis >= 0; --axis) {
    if (!grid.periodic[axis]) sides.insert(sides.end(), {{axis, Side::lower}, {axis, Side::upper}});
  }
  return sides;
}

std::vector<Box3> parts_in(std::span<const Box3> boxes, const Box3& region) {
  std::vector<Box3> parts;
  for (const Box3& box : boxes) {
    if (meet(box, region)) parts.push_back(intersection(box, region));
  }
  return parts;
}

}  // namespace

Box3 images_within(const Grid& grid, const Widths& reach) {
  Box3 images{{}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid.periodic[axis]) continue;
    const std::int64_t cells = grid.cells[axis];
    images.lo[axis] -= (reach.lower[axis] + cells - 1) / cells;
    images.hi[axis] += (reach.upper[axis] + cells - 1) / cells;
  }
  return images;
}

Image Image::then(const Image& next) const {
  Image both{grid,        centring,           here(intersection(there(points), next.points)),
             next.source, map.then(next.map), route};
  both.route.crossings.insert(both.route.crossings.end(), next.route.crossings.begin(),
                              next.route.crossings.end());
  return both;
}

void subtract(std::vector<Box3>& boxes, const Box3& hole) {
  std::vector<Box3> left;
  for (Box3 box : boxes) {
    if (!meet(box, hole)) {
      left.push_back(box);
      continue;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (box.lo[axis] < hole.lo[axis]) {
        left.push_back(box);
        left.back().hi[axis] = box.lo[axis] = hole.lo[axis];
      }
      if (box.hi[axis] > hole.hi[axis]) {
        left.push_back(box);
        left.back().lo[axis] = box.hi[axis] = hole.hi[axis];
      }
    }
  }
  boxes = std::move(left);
}

Topology::Topology(std::vector<std::shared_ptr<const Partition>> partitions,
                   std::span<const Connection> connections, std::span<const Mirror> mirrors)
    : partitions_(std::move(partitions)),
      has_plain_owners_(std::ranges::none_of(partitions_, &Partition::has_gaps) &&
                        std::ranges::none_of(connections, &Connection::shares_points)) {
  std::vector<Grid> all;
  all.reserve(partitions_.size());
  for (const auto& one : partitions_) all.push_back(one->grid());
  seams_ = seams_of(all, connections, mirrors);
}

std::vector<Centring> Topology::centrings_of(const Centring& centring) const {
  std::vector<Centring> found{grid(0).own_axes_of(centring)};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const std::vector<Seam>& some : seams_) {
      for (const Seam& seam : some) {
        const Centring turned = seam.map.turn.there(found[i]);
        if (std::ranges::count(found, turned) == 0) found.push_back(turned);
      }
    }
  }
  return found;
}

/// Each seam of a side, in each period that the points may meet.
std::vector<Image> Topology::seam_images(int number, int axis, Side side, const Box3& points,
                                         const Centring& centring) const {
  std::vector<Image> found;
  const Grid& whole = grid(number);
  for (const Seam& seam : seams_[number]) {
    if (seam.axis != axis || seam.side != side) continue;
    const Box3 reach{points.lo - whole.extra_points(centring), points.hi};
    for_each_index(periods_meeting(whole, reach), [&](const Index3& period) {
      const Index3 shift = period * whole.cells;
      found.push_back({number,
                       centring,
                       shifted(beyond(whole, seam, centring), shift),
                       seam.to_grid,
                       IndexMap::shift(-shift).then(seam.map),
                       {{seam.crossing}}});
    });
  }
  return found;
}

// The last axis takes the corners, so that conditions applied axis by axis read settled values.
std::vector<Wall<3>> Topology::walls(int number, const Box3& points,
                                     const Centring& centring) const {
  std::vector<Wall<3>> found;
  std::vector<Box3> rest{points};
  for (const auto& [axis, side] : bounded_sides(grid(number))) {
    std::vector<Box3> open = parts_in(rest, beyond(grid(number), axis, side, centring, points));
    for (const Image& seam : seam_images(number, axis, side, points, centring))
      subtract(open, seam.points);
    for (const Box3& box : open.size() > 1 ? joined(open) : open) {
      found.push_back({axis, side, box});
      subtract(rest, box);
    }
  }
  std::ranges::stable_sort(found, {}, &Wall<3>::axis);
  return found;
}

std::vector<Image> Topology::images(int grid, const Box3& points, const Centring& centring) const {
  std::vector<Image> found;
  found.reserve(27);  // a periodic grid and its neighbours
  if (meet(points, points)) resolve({grid, centring, points, grid}, found);
  return found;
}

// NOLINTBEGIN(misc-no-recursion): up to `max_crossings` deep
void Topology::resolve(const Image& image, std::vector<Image>& found) const {
  if (image.route.crossings.size() > max_crossings)
    fail("these ghosts reach across more than ", max_crossings, " joined sides or mirrors");
  const int number = image.source;
  const Grid& whole = grid(number);
  const Centring centring = image.source_centring();
  const Box3 points = image.there(image.points);
  std::vector<Box3> rest{points};
  for (const Wall<3>& wall : walls(number, points, centring)) subtract(rest, wall.box);
  for (const auto& [axis, side] : bounded_sides(whole)) {
    for (Image& seam : seam_images(number, axis, side, points, centring)) {
      const Box3 region = seam.points;
      for (const Box3& part : parts_in(rest, region)) {
        seam.points = part;
        resolve(image.then(seam), found);
      }
      subtract(rest, region);
    }
  }
  for (const Box3& box : rest) {
    for_each_index(periods_meeting(whole, box), [&](const Index3& period) {
      const Index3 shift = period * whole.cells;
      const Box3 part = intersection(box, shifted(whole.all_points(centring), shift));
      if (!meet(part, part)) return;
      const Image wrapped{number, centring, part, number, IndexMap::shift(-shift)};
      found.push_back(image.route.crossings.empty() ? wrapped : image.then(wrapped));
    });
  }
}
// NOLINTEND(misc-no-recursion)

}  // namespace haloark::detail
