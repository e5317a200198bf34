// A pattern is made by intersecting the points that blocks want with those that blocks own,
// periodic images included. Unlike a table of 26 directions, that holds for any widths and any
// boxes.
#include "haloark/plan/detail/grid_pattern.hpp"

#include <algorithm>
#include <tuple>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

Box3 with_range(Box3 box, int axis, std::int64_t lo, std::int64_t hi) {
  box.lo[axis] = lo;
  box.hi[axis] = hi;
  return box;
}

/// The part of a box of points that lies beyond no wall.
Box3 within_walls(const Grid& grid, const Box3& points, const Centring& centring) {
  Box3 all = grid.all_points(centring);
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis]) all = with_range(all, axis, points.lo[axis], points.hi[axis]);
  }
  return intersection(points, all);
}

class Planner {
 public:
  enum class Kind : std::uint8_t { fill, redistribution, shift };

  /// A shift adds `move` to the sources' indices.
  Planner(Kind kind, const Partition& from, const Partition& to, const GhostRegion& region,
          const Index3& move = {})
      : kind_(kind), from_(from), to_(to), grid_(to.grid()), region_(region), move_(move) {
    reach_ = {region.widths.lower, region.widths.upper + grid_.extra_points(region.centring)};
  }

  CommPattern plan(int rank) {
    const std::vector<Box3> targets = to_.boxes_of(rank);
    if (kind_ == Kind::fill) pattern_.copies.reserve(26 * targets.size());
    // The points on an upper wall belong to the cells below them.
    Widths search = reach_;
    if (kind_ == Kind::shift) search.lower += grid_.extra_points(region_.centring);
    for_each_near(rank, targets, from_, search, -1,
                  [&](const Block& target, const Block& source, const Index3& shift) {
                    link(rank, source, target, shift);
                  });

    for_each_near(rank, from_.boxes_of(rank), to_, {search.upper, search.lower}, 1,
                  [&](const Block& source, const Block& target, const Index3& shift) {
                    if (target.rank != rank) link(rank, source, target, shift);
                  });
    pattern_.sends = by_peer(sends_);
    pattern_.receives = by_peer(receives_);
    return std::move(pattern_);
  }

  /// Visits disjoint boxes that cover what a block wants, and perhaps what it owns.
  template <class Visit>
  void for_each_wanted(const Box3& block, const Visit& visit) const {
    const Box3 all = grown(block, reach_);
    if (const auto axis = region_.axis) {
      visit(with_range(grid_.owned_points(block, region_.centring), *axis, all.lo[*axis],
                       all.hi[*axis]));
    } else if (region_.stencil == Stencil::full) {
      visit(all);
    } else {
      const Box3 held = grid_.held_points(block, region_.centring);
      visit(held);
      for (int normal = 0; normal < 3; ++normal) {
        visit(with_range(held, normal, all.lo[normal], held.lo[normal]));
        visit(with_range(held, normal, held.hi[normal], all.hi[normal]));
      }
    }
  }

 private:
  /// A part, after its key: the peer, and the numbers of the target and the source block.
  using Link = std::pair<std::tuple<int, int, int>, CommPattern::Part>;

  /// Visits each of a rank's blocks with each of the others that it reaches, after a periodic shift
  /// in that direction.
  template <class Visit>
  void for_each_near(int rank, std::span<const Box3> boxes, const Partition& others,
                     const Widths& reach, std::int64_t direction, const Visit& visit) const {
    for (int number = 0; const Box3& box : boxes) {
      const Block block{rank, number++, box};
      if (box.empty()) continue;
      const Box3 near = shifted(grown(box, reach), direction * move_);
      for_each_index(images_meeting(near, direction), [&](const Index3& image) {
        const Index3 shift = image * grid_.cells;
        for (const Block& other : others.overlapping(shifted(near, direction * shift)))
          visit(block, other, shift + move_);
      });
    }
  }

  /// The numbers of periods by which the box can move in that direction, and meet the grid.
  Box3 images_meeting(const Box3& box, std::int64_t direction) const {
    const Box3 images = images_within(grid_, {-box.lo, box.hi - grid_.cells});
    return direction < 0 ? images
                         : Box3{Index3::filled(1) - images.hi, Index3::filled(1) - images.lo};
  }

  void link(int rank, const Block& source, const Block& target, const Index3& shift) {
    const bool same_block = source.rank == target.rank && source.number == target.number;
    if (kind_ == Kind::fill && same_block && shift == Index3{}) return;
    const Box3 offered = shifted(grid_.owned_points(source.box, region_.centring), shift);
    for_each_wanted(target.box, [&](const Box3& wanted) {
      Box3 common = intersection(wanted, offered);
      if (kind_ == Kind::shift) common = within_walls(grid_, common, region_.centring);
      if (common.empty()) return;
      const Box3 box = across_earlier_ghosts(common, target.box);
      const CommPattern::Part to{target.number, box, source.rank};
      const CommPattern::Part from{source.number, shifted(box, -shift), target.rank};
      if (source.rank == target.rank && kind_ != Kind::shift)
        return pattern_.copies.push_back({from, to});
      if (source.rank == rank)
        sends_.emplace_back(std::tuple(target.rank, target.number, source.number), from);
      if (target.rank == rank)
        receives_.emplace_back(std::tuple(source.rank, target.number, source.number), to);
    });
  }

  /// Widens a box wherever it touches the block's side on an earlier axis. The source holds those
  /// points too, since they are within the ghosts' reach of points that it owns.
  Box3 across_earlier_ghosts(Box3 box, const Box3& block) const {
    const Box3 all = grown(block, reach_);
    for (int axis = 0; axis < region_.axis.value_or(0); ++axis) {
      if (box.lo[axis] == block.lo[axis]) box.lo[axis] = all.lo[axis];
      if (box.hi[axis] >= block.hi[axis]) box.hi[axis] = all.hi[axis];
    }
    return box;
  }

  /// Both ends have found the links of any two blocks in the same order.
  static std::vector<CommPattern::Part> by_peer(const std::vector<Link>& links) {
    std::vector<const Link*> order;
    order.reserve(links.size());
    for (const Link& link : links) order.push_back(&link);
    std::ranges::stable_sort(order, {}, &Link::first);
    std::vector<CommPattern::Part> parts;
    parts.reserve(links.size());
    for (const Link* const link : order) parts.push_back(link->second);
    return parts;
  }

  Kind kind_;
  const Partition& from_;
  const Partition& to_;
  const Grid& grid_;
  GhostRegion region_;
  Index3 move_;
  Widths reach_;
  std::vector<Link> sends_;
  std::vector<Link> receives_;
  CommPattern pattern_;
};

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

CommPattern fill_pattern(const Partition& partition, int rank, const GhostRegion& region) {
  return Planner(Planner::Kind::fill, partition, partition, region).plan(rank);
}

CommPattern shift_pattern(const Partition& partition, int rank, const GhostRegion& region, int axis,
                          std::int64_t cells) {
  const Grid& grid = partition.grid();
  const std::int64_t length = grid.cells[axis];
  Index3 move{};
  move[axis] = grid.periodic[axis] ? cells % length : std::clamp(cells, -length - 1, length + 1);
  Planner planner(Planner::Kind::shift, partition, partition, region, move);
  CommPattern pattern = planner.plan(rank);
  for (int number = -1; const Box3& block : partition.boxes_of(rank)) {
    ++number;
    if (block.empty()) continue;
    planner.for_each_wanted(block, [&](const Box3& wanted) {
      const Box3 box = left_empty(grid, wanted, region.centring, axis, cells);
      if (!box.empty()) pattern.cleared.push_back({number, box});
    });
  }
  return pattern;
}

Box3 left_empty(const Grid& grid, const Box3& points, const Centring& centring, int axis,
                std::int64_t cells) {
  if (grid.periodic[axis]) return {};
  const std::int64_t end = grid.all_points(centring).hi[axis];
  const Box3 layers =
      cells >= 0 ? with_range(points, axis, 0, cells) : with_range(points, axis, end + cells, end);
  return within_walls(grid, intersection(points, layers), centring);
}

CommPattern redistribution_pattern(const Partition& from, const Partition& to, int rank,
                                   const Centring& centring) {
  return Planner(Planner::Kind::redistribution, from, to, {.widths = {}, .centring = centring})
      .plan(rank);
}

}  // namespace haloark::detail
