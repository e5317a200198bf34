#include "haloark/archive/detail/whole_views.hpp"

#include <algorithm>
#include <numeric>

#include "haloark/archive/detail/host_kernels.hpp"
#include "haloark/core/detail/overlap.hpp"

namespace haloark::detail {
namespace {

using AxisList = std::array<int, max_object_rank>;

/// The array over the first `rank` of these axes.
StridedArray along_axes(const AnyRankArray& array, const AxisList& axes, int rank) {
  StridedArray part{.data = array.data, .element = array.element, .rank = std::max(rank, 1)};
  for (int i = 0; i < rank; ++i) {
    part.extents[i] = array.extents[axes[i]];
    part.strides[i] = array.strides[axes[i]];
  }
  return part;
}

StridedArray footprint(const AnyRankArray& array) {
  if (array.rank <= max_view_rank) return along_axes(array, {0, 1, 2, 3, 4, 5}, array.rank);
  return {.data = array.data,
          .extents = StridedArray::shape(span_of(array)),
          .strides = {1},
          .element = {}};
}

}  // namespace

void for_each_copy(const AnyRankArray& to, const AnyRankArray& from,
                   const std::function<void(const StridedCopy&)>& visit) {
  if (to.bytes() == 0) return;
  const bool alike =
      std::equal(to.strides.begin(), to.strides.begin() + to.rank, from.strides.begin());
  if (alike && span_of(to) == to.bytes()) return visit(byte_copy(to.data, from.data, to.bytes()));

  // The kernel takes the longest axes, so that the copies are few.
  AxisList axes{};
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](int axis) { return std::pair(-to.extents[axis], axis); });
  const StridedArray to_part = along_axes(to, axes, max_rank);
  const StridedArray from_part = along_axes(from, axes, max_rank);
  for (std::int64_t part = 0; part < to.bytes() / to_part.bytes(); ++part) {
    StridedArray target = to_part;
    StridedArray source = from_part;
    std::int64_t rest = part;
    for (const int axis : std::span(axes).subspan(max_rank)) {
      target.data += rest % to.extents[axis] * to.strides[axis];
      source.data += rest % to.extents[axis] * from.strides[axis];
      rest /= to.extents[axis];
    }
    visit(strided_copy(target, source));
  }
}

void copy_whole_on_host(const AnyRankArray& to, const AnyRankArray& from) {
  for_each_copy(to, from, [](const StridedCopy& copy) { move_on_host({&copy, 1}, 0, 1); });
}

bool overlap(const AnyRankArray& a, const AnyRankArray& b) {
  return overlap(footprint(a), footprint(b));
}

}  // namespace haloark::detail
