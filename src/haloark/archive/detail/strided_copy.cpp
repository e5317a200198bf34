#include "haloark/archive/detail/strided_copy.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace haloark::detail {
namespace {

std::int64_t address_of(const std::byte* data) { return reinterpret_cast<std::intptr_t>(data); }

/// What one step along an axis costs. Any stride beyond a cache line costs a whole line.
std::int64_t cost(std::int64_t to_stride, std::int64_t from_stride) {
  constexpr std::int64_t line = 64;
  constexpr std::int64_t beyond_strides = std::int64_t{1} << 55;  // which only break ties
  return (std::min(to_stride, line) + std::min(from_stride, line)) * beyond_strides +
         std::min(to_stride + from_stride, beyond_strides - 1);
}

void append_axis(StridedCopy& copy, std::int64_t extent, std::int64_t to_stride,
                 std::int64_t from_stride) {
  copy.extents[copy.axes] = extent;
  copy.to_strides[copy.axes] = to_stride;
  copy.from_strides[copy.axes] = from_stride;
  ++copy.axes;
}

}  // namespace

Traversal::Traversal(const StridedArray& to, const StridedArray& from, bool listed)
    : by_rows_(listed || to.is_slice() || from.is_slice()) {
  std::array<std::int64_t, max_view_rank> costs{};
  for (int axis = by_rows_ ? 1 : 0; axis < to.rank; ++axis) {
    if (to.extents[axis] == 1) continue;
    const std::int64_t own = cost(std::abs(to.strides[axis]), std::abs(from.strides[axis]));
    int slot = count_++;
    for (; slot > 0 && own < costs[slot - 1]; --slot) {
      axes_[slot] = axes_[slot - 1];
      costs[slot] = costs[slot - 1];
    }
    axes_[slot] = axis;
    costs[slot] = own;
  }
  admit(to);
  admit(from);
}

void Traversal::admit(const StridedArray& array) {
  std::int64_t next = array.element.bytes();
  for (int i = 0; i < count_; ++i) {
    const int axis = axes_[i];
    if (array.strides[axis] != next) breaks_[i] = true;
    next = array.strides[axis] * array.extents[axis];
  }
}

bool Traversal::fits() const {
  return std::ranges::count(breaks_, true) + (by_rows_ ? 1 : 0) <= max_rank;
}

StridedCopy Traversal::copy(const StridedArray& to, const StridedArray& from, Combine combine,
                            const IndexList* to_list, const IndexList* from_list) const {
  StridedCopy copy{.to = to.data, .from = from.data, .run_bytes = to.element.bytes()};
  if (const IndexList* const list = to_list != nullptr ? to_list : from_list) {
    copy.to_list = to_list != nullptr ? to_list->entries : nullptr;
    copy.from_list = from_list != nullptr ? from_list->entries : nullptr;
    copy.list_stride = list->stride;
    copy.wide_lists = list->wide;
  }
  if (by_rows_) {
    append_axis(copy, to.extents[0], to.strides[0], from.strides[0]);
    copy.to_lanes = to.lanes;
    copy.from_lanes = from.lanes;
  }
  std::int64_t* outermost = &copy.run_bytes;
  for (int i = 0; i < count_; ++i) {
    const int axis = axes_[i];
    if (breaks_[i]) {
      append_axis(copy, 1, to.strides[axis], from.strides[axis]);
      outermost = &copy.extents[copy.axes - 1];
    }
    *outermost *= to.extents[axis];
  }

  std::int64_t bits =
      address_of(copy.to) | address_of(copy.from) | copy.run_bytes | to.lanes.gap | from.lanes.gap;
  for (int i = 0; i < copy.axes; ++i) bits |= copy.to_strides[i] | copy.from_strides[i];
  copy.word_bytes = combine == Combine::assign ? word_dividing(bits) : to.element.scalar_bytes;
  copy.combine = combine;
  copy.number = to.element.number;
  return copy;
}

int shortest_axis(const StridedArray& array) {
  int shortest = 0;
  for (int axis = 1; axis < array.rank; ++axis) {
    if (array.extents[axis] > 1 && (shortest == 0 || array.extents[axis] < array.extents[shortest]))
      shortest = axis;
  }
  return shortest;
}

StridedCopy narrowed(StridedCopy copy, int axis, std::int64_t first, std::int64_t count) {
  if (axis == run_axis) {
    copy.to += first * copy.word_bytes;
    copy.from += first * copy.word_bytes;
    copy.run_bytes = count * copy.word_bytes;
    return copy;
  }
  const auto skip = [&](auto*& data, std::int64_t stride, const std::byte*& list, Lanes& lanes) {
    if (axis == 0 && list != nullptr) {
      list += first * copy.list_stride;
    } else {
      data += first * stride + (axis == 0 ? lanes.start_at(first) : 0);
    }
  };
  skip(copy.to, copy.to_strides[axis], copy.to_list, copy.to_lanes);
  skip(copy.from, copy.from_strides[axis], copy.from_list, copy.from_lanes);
  if (axis == 0) {
    copy.earlier_entries += first;
    copy.later_entries += copy.extents[0] - first - count;
  }
  copy.extents[axis] = count;
  return copy;
}

Share share_of(const StridedCopy& copy, int share, int shares) {
  int axis = copy.axes - 1;
  while (axis > 0 && copy.extents[axis] < std::int64_t{4} * shares) --axis;
  if (axis == 0 && copy.extents[0] < std::min<std::int64_t>(shares, steps_along(copy, run_axis)))
    axis = run_axis;
  const std::int64_t total = steps_along(copy, axis);
  const std::int64_t first = share_start(total, shares, share);
  return {axis, first, share_start(total, shares, share + 1) - first};
}

Share share_of_entries(const StridedCopy& copy, int share, int shares) {
  const IndexList rows{copy.to_list, copy.list_stride, copy.extents[0], copy.wide_lists};
  const auto start = [&](int number) {
    std::int64_t k = share_start(rows.count, shares, number);
    while (k > 0 && k < rows.count && rows[k] == rows[k - 1]) ++k;
    return k;
  };
  return {0, start(share), start(share + 1) - start(share)};
}

std::optional<StridedCopy> interleaved(const StridedCopy& a, const StridedCopy& b) {
  constexpr std::int64_t short_run = 32;
  const bool alike = a.run_bytes == b.run_bytes && a.word_bytes == b.word_bytes &&
                     a.number == b.number && a.combine == b.combine && a.negated == b.negated &&
                     std::ranges::equal(a.extents, b.extents) &&
                     std::ranges::equal(a.to_strides, b.to_strides) &&
                     std::ranges::equal(a.from_strides, b.from_strides);
  const std::int64_t to_gap = address_of(b.to) - address_of(a.to);
  const std::int64_t from_gap = address_of(b.from) - address_of(a.from);
  const bool share_rows =
      std::abs(to_gap) < a.to_strides[0] || std::abs(from_gap) < a.from_strides[0];
  if (!alike || !share_rows || a.run_bytes > short_run || a.axes == max_rank || a.has_list() ||
      a.has_slice() || b.has_slice()) {
    return std::nullopt;
  }
  StridedCopy both = a;
  both.axes = 0;
  append_axis(both, 2, to_gap, from_gap);
  for (int i = 0; i < a.axes; ++i)
    append_axis(both, a.extents[i], a.to_strides[i], a.from_strides[i]);
  return both;
}

}  // namespace haloark::detail
