#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "haloark/core/detail/strided_array.hpp"

namespace haloark::detail {

/// From an array's first byte to the end of its last element; 0 if it has none.
template <int Axes>
std::int64_t span_of(const BasicStridedArray<Axes>& array) {
  std::int64_t span = array.element.bytes();
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.extents[axis] == 0) return 0;
    span += (array.extents[axis] - 1) * array.strides[axis];
  }
  return array.is_slice() ? span + array.lanes.gaps_before(array.extents[0] - 1) : span;
}

/// Whether two arrays share a byte. Interleaved ones, such as two columns, do not. A slice that
/// spans several structs is taken with all their lanes.
bool overlap(const StridedArray& a, const StridedArray& b);

/// Finds the few pairs among many arrays that may overlap. Reusing one allocates nothing.
class Spans {
 public:
  void clear() { spans_.clear(); }

  void add(const StridedArray& array, std::size_t number) {
    const auto begin = reinterpret_cast<std::uintptr_t>(array.data);
    if (const std::int64_t span = span_of(array); span > 0)
      spans_.push_back({begin, begin + span, number});
  }

  /// Gives `visit` the numbers of each two that may share a byte, the lower first. `array_of` gives
  /// the array that was added under a number.
  template <class ArrayOf, class Visit>
  void for_each_pair(const ArrayOf& array_of, const Visit& visit) {
    constexpr std::ptrdiff_t few = 32;
    std::sort(spans_.begin(), spans_.end(),
              [](const Span& a, const Span& b) { return a.begin < b.begin; });
    for (auto first = spans_.begin(), end = first; first != spans_.end(); first = end) {
      for (std::uintptr_t reach = first->end; end != spans_.end() && end->begin < reach; ++end)
        reach = std::max(reach, end->end);
      if (end - first > few) {
        for_each_pair_among({first, end}, array_of, visit);
        continue;
      }
      for (auto one = first; one != end; ++one) {
        for (auto other = one + 1; other != end && other->begin < one->end; ++other)
          visit(std::min(one->number, other->number), std::max(one->number, other->number));
      }
    }
  }

 private:
  struct Span {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t number;
  };

  /// For many spans that meet, as those of the blocks of one View may.
  static void for_each_pair_among(std::span<const Span> spans,
                                  const std::function<StridedArray(std::size_t)>& array_of,
                                  const std::function<void(std::size_t, std::size_t)>& visit);

  std::vector<Span> spans_;
};

}  // namespace haloark::detail
