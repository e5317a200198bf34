#include "haloark/plan/detail/ownership.hpp"

#include <algorithm>
#include <array>
#include <compare>
#include <optional>

#include "haloark/core/detail/box_tree.hpp"
#include "haloark/plan/detail/bins.hpp"

namespace haloark::detail {
namespace {

/// A plane that cuts a box in two.
struct Plane {
  int axis = 0;
  std::int64_t index = 0;
};

/// The steps from points that lie in a grid's sides to the same points elsewhere.
std::vector<Image> steps_to_twins(const Topology& topology, int number, const Centring& centring) {
  const Grid& grid = topology.grid(number);
  std::vector<Image> steps;
  const auto in_side = [&](const Box3& cells, int axis, Side side) {
    Box3 points{cells.lo, cells.hi + grid.extra_points(centring)};
    points.lo[axis] = side == Side::lower ? 0 : grid.cells[axis];
    points.hi[axis] = points.lo[axis] + 1;
    return points;
  };
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!grid.periodic[axis] || !centring.nodal[axis]) continue;
    for (const Side side : {Side::lower, Side::upper}) {
      Index3 shift{};
      shift[axis] = side == Side::lower ? grid.cells[axis] : -grid.cells[axis];
      steps.push_back({number, centring, in_side({{}, grid.cells}, axis, side), number,
                       IndexMap::shift(shift)});
    }
  }
  for (const Seam& seam : topology.seams(number)) {
    if (seam.shares_points && centring.nodal[seam.axis])
      steps.push_back({number,
                       centring,
                       in_side(seam.cells, seam.axis, seam.side),
                       seam.to_grid,
                       seam.map,
                       {{seam.crossing}}});
  }
  return steps;
}

/// The grid that a point is taken to, and its place there in half cells.
std::array<std::int64_t, 4> place_of(const Image& image, const Index3& point) {
  const Index3 there = image.there({point, point + Index3::filled(1)}).lo;
  std::array<std::int64_t, 4> place{image.source};
  for (int axis = 0; axis < 3; ++axis)
    place[axis + 1] = 2 * there[axis] + (image.source_centring().nodal[axis] ? 0 : 1);
  return place;
}

std::strong_ordering order_at(const Image& a, const Image& b, const Index3& point) {
  return place_of(a, point) <=> place_of(b, point);
}

/// Where to cut the points, if two of their images are not in one order for all. Points that give
/// one order are a convex set, so the corners tell.
std::optional<Plane> plane_between_orders(const Image& a, const Image& b) {
  const Box3& box = a.points;
  std::optional<Plane> plane;
  for_each_index({{}, {2, 2, 2}}, [&](const Index3& upper) {
    const Index3 corner = box.lo + upper * (box.hi - box.lo - Index3::filled(1));
    for (int axis = 0; axis < 3; ++axis) {
      Index3 other = corner;
      other[axis] = box.lo[axis];
      if (order_at(a, b, corner) != order_at(a, b, other))
        plane = Plane{axis, box.lo[axis] + box.extent(axis) / 2};
    }
  });
  return plane;
}

Plane plane_around(const Box3& inner, const Box3& outer) {
  int axis = 0;
  while (inner.extent(axis) == outer.extent(axis)) ++axis;
  return {axis, inner.lo[axis] > outer.lo[axis] ? inner.lo[axis] : inner.hi[axis]};
}

/// Adds their twins to the one image that `all` starts with. Or says where to cut the points, if
/// they differ in that.
std::optional<Plane> add_twins(const Topology& topology, std::vector<Image>& all) {
  const Box3 points = all.front().points;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Image& step : steps_to_twins(topology, all[i].source, all[i].source_centring())) {
      if (!meet(all[i].there(points), step.points)) continue;
      const Image next = all[i].then(step);
      if (next.points != points) return plane_around(next.points, points);
      bool is_new = true;
      for (const Image& known : all) {
        if (known.source != next.source) continue;
        if (const auto plane = plane_between_orders(known, next)) return plane;
        is_new &= std::is_neq(order_at(known, next, points.lo));
      }
      if (is_new) all.push_back(next);
    }
  }
  return std::nullopt;
}

std::vector<Image> find_twins(const Topology& topology, int number, const Centring& centring) {
  const Grid& grid = topology.grid(number);
  std::vector<Image> twins;
  for (std::vector<Box3> waiting{{{}, grid.cells + grid.extra_points(centring)}};
       !waiting.empty();) {
    Box3 points = waiting.back();
    waiting.pop_back();
    std::vector<Image> all{{number, centring, points, number}};
    if (const auto plane = add_twins(topology, all)) {
      waiting.push_back(points);
      waiting.back().lo[plane->axis] = points.hi[plane->axis] = plane->index;
      waiting.push_back(points);
      continue;
    }
    const auto earlier_than = [&](const Image& image) {
      return static_cast<int>(std::ranges::count_if(
          all, [&](const Image& other) { return std::is_lt(order_at(other, image, points.lo)); }));
    };
    for (const Image& twin : std::span(all).subspan(1))
      twins.emplace_back(twin).order = earlier_than(twin) - earlier_than(all.front());
  }
  return twins;
}

}  // namespace

const std::vector<Image>& Ownership::twins(int grid, const Centring& centring) {
  const auto [entry, is_new] = twins_.try_emplace({grid, number_of(centring)});
  if (is_new) entry->second = find_twins(topology_, grid, centring);
  return entry->second;
}

const std::vector<Box3>& Ownership::owned(int grid, const Block& block, const Centring& centring) {
  const auto [entry, is_new] =
      owned_.try_emplace({grid, block.rank, block.number, number_of(centring)});
  if (is_new && !block.box.empty()) entry->second = find_owned(grid, block.box, centring);
  return entry->second;
}

void Ownership::subtract_held(std::vector<Box3>& boxes, const Image& image,
                              const Box3& within) const {
  if (!meet(image.points, within)) return;
  const Grid& grid = topology_.grid(image.source);
  const Centring centring = image.source_centring();
  const Box3 there = image.there(intersection(image.points, within));
  for (const Block& block : topology_.partition(image.source)
                                .overlapping({there.lo - grid.extra_points(centring), there.hi}))
    subtract(boxes, image.here(intersection(there, grid.held_points(block.box, centring))));
}

std::vector<Box3> Ownership::find_owned(int number, const Box3& block, const Centring& centring) {
  const Grid& grid = topology_.grid(number);
  if (topology_.has_plain_owners(centring)) return {grid.owned_points(block, centring)};

  // A point goes to the block of the first cell around it, counting downwards from the one above.
  const Box3 held = grid.held_points(block, centring);
  const std::vector<Block> near = topology_.partition(number).overlapping(block.grown(1));
  std::vector<Box3> unclaimed{held};
  std::vector<Box3> own;
  for_each_index({{}, grid.extra_points(centring) + Index3::filled(1)}, [&](const Index3& below) {
    for (const Box3& box : unclaimed) own.push_back(intersection(box, shifted(block, below)));
    for (const Block& other : near) subtract(unclaimed, shifted(other.box, below));
  });
  for (const Image& twin : twins(number, centring)) {
    if (twin.order < 0) subtract_held(own, twin, held);
  }
  return joined(std::move(own));
}

std::vector<Image> Ownership::images_of_owned(int grid, const Box3& points,
                                              const Centring& centring) {
  std::vector<Image> images = topology_.images(grid, points, centring);
  if (topology_.has_plain_owners(centring)) return images;
  for (std::size_t i = 0, count = images.size(); i < count; ++i) {
    for (const Image& twin : twins(images[i].source, images[i].source_centring())) {
      if (meet(images[i].there(images[i].points), twin.points))
        images.push_back(images[i].then(twin));
    }
  }
  return images;
}

}  // namespace haloark::detail
