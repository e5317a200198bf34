#include "haloark/plan/detail/bins.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace haloark::detail {
namespace {

void join_along(int axis, std::vector<Box3>& boxes) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  const auto section = [&](const Box3& box) {
    return std::tuple(box.lo[u], box.hi[u], box.lo[v], box.hi[v]);
  };
  std::ranges::sort(boxes, {},
                    [&](const Box3& box) { return std::pair(section(box), box.lo[axis]); });
  std::vector<Box3> longer;
  for (const Box3& box : boxes) {
    if (!longer.empty() && section(longer.back()) == section(box) &&
        longer.back().hi[axis] == box.lo[axis]) {
      longer.back().hi[axis] = box.hi[axis];
    } else {
      longer.push_back(box);
    }
  }
  boxes = std::move(longer);
}

std::int64_t log2_of(std::int64_t number) {
  return static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(number))) - 1;
}

}  // namespace

std::vector<Box3> joined(std::vector<Box3> boxes) {
  std::erase_if(boxes, [](const Box3& box) { return box.empty(); });
  if (boxes.empty()) return boxes;
  Box3 all = boxes.front();
  std::int64_t cells = 0;
  for (const Box3& box : boxes) {
    all = hull(all, box);
    cells += box.size();
  }
  if (cells == all.size()) return {all};
  for (int axis = 0; axis < 3; ++axis) join_along(axis, boxes);
  return boxes;
}

Index3 median_extents(std::span<const Box3> boxes) {
  Index3 median{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<std::int64_t> extents;
    for (const Box3& box : boxes) {
      if (!box.empty()) extents.push_back(box.extent(axis));
    }
    if (extents.empty()) break;
    const auto middle = extents.begin() + std::ssize(extents) / 2;
    std::ranges::nth_element(extents, middle);
    median[axis] = *middle;
  }
  return median;
}

Bins::Bins(const Grid& grid, std::span<const Box3> blocks, std::span<const Box3> covered,
           const Index3& least)
    : all_{{}, grid.cells} {
  const auto count = [&](const Index3& shifts) {
    double bins = 0;
    for (const Box3& box : covered) bins += static_cast<double>(bins_of(box, shifts).size());
    return bins;
  };
  const Index3 median = median_extents(blocks);
  const auto smaller_by = [&](std::int64_t halvings) {
    Index3 shifts{};
    for (int axis = 0; axis < 3; ++axis) {
      shifts[axis] = std::clamp(log2_of(median[axis]) - halvings,
                                log2_of(std::min(least[axis], grid.cells[axis])),
                                log2_of(grid.cells[axis]) + 1);
    }
    return shifts;
  };
  constexpr double few = 1024;
  std::int64_t halvings = 0;
  while (halvings < 4 && count(smaller_by(halvings + 1)) <= few) ++halvings;
  while (count(smaller_by(halvings)) > few + 64 * static_cast<double>(blocks.size())) --halvings;
  shifts_ = smaller_by(halvings);
  const Box3 bins = bins_of(all_, shifts_);
  steps_ = {bins.hi[1] * bins.hi[2], bins.hi[2], 1};
}

Box3 Bins::bins_of(const Box3& cells, const Index3& shifts) {
  Box3 bins;
  for (int axis = 0; axis < 3 && !cells.empty(); ++axis) {
    bins.lo[axis] = cells.lo[axis] >> shifts[axis];
    bins.hi[axis] = ((cells.hi[axis] - 1) >> shifts[axis]) + 1;
  }
  return bins;
}

Box3 Bins::cells_of(std::int64_t key) const {
  Box3 cells;
  for (int axis = 0; axis < 3; key %= steps_[axis++]) {
    cells.lo[axis] = key / steps_[axis] << shifts_[axis];
    cells.hi[axis] = (key / steps_[axis] + 1) << shifts_[axis];
  }
  return intersection(cells, all_);
}

}  // namespace haloark::detail
