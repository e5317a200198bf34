#include "haloark/io/detail/saved_points.hpp"

#include <algorithm>

namespace haloark::detail {

std::vector<SavedPoints::Part> SavedPoints::of(const Block& block) {
  std::vector<Part> parts;
  if (block.box.empty()) return parts;
  const Grid& grid = topology_.grid(0);
  const Box3 all = grid.all_points(entry_.centring);
  const std::vector<Box3> owned = topology_.has_plain_owners(entry_.centring)
                                      ? std::vector{grid.owned_points(block.box, entry_.centring)}
                                      : ownership_.owned(0, block, entry_.centring);
  // Beside a gap, a block may own points in the upper end of a periodic axis. They are its first.
  for (const Box3& box : owned) {
    for_each_index({{}, {2, 2, 2}}, [&](const Index3& image) {
      const Index3 back = image * all.hi;
      Box3 points = intersection(shifted(box, -back), all);
      if (points.empty()) return;
      for (int axis = 0; axis < 3; ++axis) {
        if (points.lo[axis] == 0) points.lo[axis] -= entry_.walls.lower[axis];
        if (points.hi[axis] == all.hi[axis]) points.hi[axis] += entry_.walls.upper[axis];
      }
      parts.push_back({shifted(points, entry_.walls.lower), entry_.walls.lower - back});
    });
  }
  return parts;
}

std::vector<Box3> cells_of_owners(const Grid& grid, const Entry& entry, const Box3& box) {
  std::vector<Box3> cells{shifted(box, -entry.walls.lower)};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t end = grid.cells[axis];
    const bool may_lie_below = entry.has_gaps && entry.centring.nodal[axis];
    const std::int64_t lo = cells.front().lo[axis] - (may_lie_below ? 1 : 0);
    const std::int64_t hi = cells.front().hi[axis];
    for (Box3& some : cells) {
      some = with_range(some, axis, std::clamp<std::int64_t>(lo, 0, end - 1),
                        std::clamp<std::int64_t>(hi, 1, end));
    }
    if (lo >= 0 || !grid.periodic[axis]) continue;
    for (std::size_t i = cells.size(); i-- > 0;)
      cells.push_back(with_range(cells[i], axis, end - 1, end));
  }
  return cells;
}

void for_each_saved_box(const Catalogue& catalogue, const Entry& entry, int first_writer,
                        int end_writer, const std::function<void(int, const Box3&)>& visit) {
  const Partition& partition = catalogue.grids[entry.grid].partition();
  SavedPoints saved(partition, entry);
  for (int writer = first_writer; writer < end_writer; ++writer) {
    for (int number = 0; const Box3& box : partition.boxes_of(writer)) {
      for (const SavedPoints::Part& part : saved.of({writer, number++, box}))
        visit(writer, part.box);
    }
  }
}

}  // namespace haloark::detail
