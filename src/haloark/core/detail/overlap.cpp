// Count forwards through one array and backwards through the other. They share a byte if some steps
// along their axes add up to the distance from the one's first byte to the other's last.
#include "haloark/core/detail/overlap.hpp"

#include <array>
#include <numeric>

namespace haloark::detail {
namespace {

/// Tells whether a distance is a sum of strides, each taken a limited number of times.
class StrideSum {
 public:
  /// Strides are kept in falling order. Subviews of one array have the same ones, which merge.
  void allow(std::int64_t stride, std::int64_t times) {
    if (stride == 0 || times == 0) return;
    int place = 0;
    while (terms_[place].stride > stride) ++place;
    if (terms_[place].stride != stride) {
      std::shift_right(terms_.begin() + place, terms_.end(), 1);
      terms_[place] = {stride, 0};
    }
    terms_[place].times += times;
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each term at most
  bool reaches(std::int64_t distance, std::size_t first = 0) const {
    const auto [stride, times] = terms_[first];
    if (stride == 0) return distance == 0;
    // The last stride is that of the bytes within an element, which would spoil the divisor.
    std::int64_t rest = 0;
    std::int64_t slack = 0;
    std::int64_t divisor = stride;
    for (std::size_t i = first + 1; terms_[i].stride > 0; ++i) {
      rest += terms_[i].stride * terms_[i].times;
      if (terms_[i].stride == 1) {
        slack = terms_[i].times;
      } else {
        divisor = std::gcd(divisor, terms_[i].stride);
      }
    }
    if (distance % divisor > slack) return false;
    for (std::int64_t taken = std::min(times, distance / stride);
         taken >= 0 && distance - taken * stride <= rest; --taken) {
      if (reaches(distance - taken * stride, first + 1)) return true;
    }
    return false;
  }

 private:
  struct Term {
    std::int64_t stride = 0;
    std::int64_t times = 0;
  };

  // Two arrays' axes, the bytes of an element, and an empty one that ends the list.
  std::array<Term, 2 * max_view_rank + 2> terms_{};
};

}  // namespace

bool overlap(const StridedArray& a, const StridedArray& b) {
  const std::int64_t span_a = span_of(a);
  const std::int64_t span_b = span_of(b);
  const auto distance =
      static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(b.data) + span_b - 1 -
                                reinterpret_cast<std::uintptr_t>(a.data));
  if (span_a == 0 || span_b == 0 || distance < 0 || distance > span_a + span_b - 2) return false;
  StrideSum sum;
  for (const StridedArray* const array : {&a, &b}) {
    sum.allow(1, array->element.bytes() - 1);
    for (int axis = 0; axis < array->rank; ++axis)
      sum.allow(array->strides[axis], array->extents[axis] - 1);
  }
  return sum.reaches(distance);
}

}  // namespace haloark::detail
