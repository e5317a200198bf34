#include "haloark/plan/detail/grid_pattern.hpp"

#include <algorithm>

#include "haloark/core/detail/box_tree.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

Box3 with_all_ghosts(const Grid& grid, const Widths& widths, const Centring& centring) {
  return grown({{}, grid.cells + grid.extra_points(centring)}, widths);
}

CommPattern ghost_pattern(Planner::Kind kind, const Topology& topology, int rank,
                          const GhostRegion& region) {
  const auto images = [&](Ownership& ownership, int grid, const Centring& centring) {
    return ownership.images_of_owned(
        grid, with_all_ghosts(topology.grid(grid), region.widths, centring), centring);
  };
  return Planner(kind, topology, rank, region, images).plan();
}

}  // namespace

void check_widths(const Grid& grid, const Widths& widths) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const std::int64_t width : {widths.lower[axis], widths.upper[axis]}) {
      if (width >= 0 && width <= max_ghost_width) continue;
      fail("a ghost width must be from 0 to ", max_ghost_width, ", not ", width);
    }
  }
  const std::int64_t images = images_within(grid, widths).size();
  if (images > max_periodic_images) {
    fail("these ghosts reach ", images, " periodic images of the ",
         shape_text(grid.cells, grid.dimensions), " grid; the limit is ", max_periodic_images);
  }
}

CommPattern fill_pattern(const Topology& topology, int rank, const GhostRegion& region) {
  return ghost_pattern(Planner::Kind::fill, topology, rank, region);
}

CommPattern accumulate_pattern(const Topology& topology, int rank, const GhostRegion& region) {
  return reversed(ghost_pattern(Planner::Kind::fill_to_reverse, topology, rank, region));
}

CommPattern sync_pattern(const Topology& topology, int rank, const Centring& centring) {
  const auto images = [&](Ownership& ownership, int grid, const Centring& one) {
    std::vector<Image> all = ownership.twins(grid, one);
    all.push_back({grid, one, with_all_ghosts(topology.grid(grid), {}, one), grid});
    return all;
  };
  return Planner(Planner::Kind::sync, topology, rank, {.widths = {}, .centring = centring}, images)
      .plan();
}

CommPattern shift_pattern(const Topology& topology, int rank, const GhostRegion& region, int axis,
                          std::int64_t cells) {
  const Grid& grid = topology.grid(0);
  const Centring centring = grid.own_axes_of(region.centring);
  const std::int64_t length = grid.cells[axis];
  Index3 move{};
  move[axis] = grid.periodic[axis] ? cells % length : std::clamp(cells, -length - 1, length + 1);

  // A ghost goes to the point that it stands for, and from there back along the axis.
  const std::vector<Image> ghosts =
      topology.images(0, with_all_ghosts(grid, region.widths, centring), centring);
  const Box3 all = grid.all_points(centring);
  std::vector<Image> images;
  for (std::int64_t period = -1; period <= 1; ++period) {
    if (period != 0 && !grid.periodic[axis]) continue;
    Index3 by = move;
    by[axis] += period * length;
    const Image back{0, centring, shifted(all, by), 0, IndexMap::shift(-by)};
    for (const Image& ghost : ghosts) {
      if (meet(ghost.there(ghost.points), back.points)) images.push_back(ghost.then(back));
    }
  }
  CommPattern pattern = Planner(Planner::Kind::shift, topology, rank, region, [&](auto&&...) {
                          return images;
                        }).plan();

  const Box3 incoming = left_empty(grid, all, centring, axis, cells);
  for (int number = -1; const Box3& block : topology.partition(0).boxes_of(rank)) {
    ++number;
    if (block.empty() || !meet(incoming, incoming)) continue;
    region.for_each_wanted(grid, block, [&](const Box3& wanted) {
      for (const Image& ghost : ghosts) {
        const Box3 box = intersection(wanted, intersection(ghost.points, ghost.here(incoming)));
        if (!box.empty()) pattern.cleared.push_back({number, box});
      }
    });
  }
  return pattern;
}

Box3 left_empty(const Grid& grid, const Box3& points, const Centring& centring, int axis,
                std::int64_t cells) {
  if (grid.periodic[axis]) return {};
  const std::int64_t end = grid.all_points(centring).hi[axis];
  return intersection(points, cells >= 0 ? with_range(points, axis, 0, cells)
                                         : with_range(points, axis, end + cells, end));
}

CommPattern copy_pattern(const Partition& from, const Partition& to, const Box3& bounds, int rank,
                         const Centring& centring) {
  const auto images = [&](Ownership& ownership, int grid, const Centring& one) {
    return ownership.images_of_owned(grid, {bounds.lo, bounds.hi + from.grid().extra_points(one)},
                                     one);
  };
  const Topology topology(from);
  return Planner(Planner::Kind::copy, topology, rank, {.widths = {}, .centring = centring}, images,
                 &to)
      .plan();
}

}  // namespace haloark::detail
