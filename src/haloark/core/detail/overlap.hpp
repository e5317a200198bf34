#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
  return span;
}

/// Whether two arrays share a byte. Interleaved ones, such as two columns, do not.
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

  /// Gives `visit` the numbers of each two whose spans meet, the lower first.
  template <class Visit>
  void for_each_pair(const Visit& visit) {
    std::sort(spans_.begin(), spans_.end(),
              [](const Span& a, const Span& b) { return a.begin < b.begin; });
    for (auto one = spans_.begin(); one != spans_.end(); ++one) {
      for (auto other = one + 1; other != spans_.end() && other->begin < one->end; ++other)
        visit(std::min(one->number, other->number), std::max(one->number, other->number));
    }
  }

 private:
  struct Span {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t number;
  };

  std::vector<Span> spans_;
};

}  // namespace haloark::detail
