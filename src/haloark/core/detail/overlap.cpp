// Count forwards through one array and backwards through the other. They share a byte if some steps
// along their axes add up to the distance from the one's first byte to the other's last.
#include "haloark/core/detail/overlap.hpp"

#include <array>
#include <numeric>
#include <tuple>

#include "haloark/core/detail/box_tree.hpp"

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

/// Gives a slice one more axis, for its structs, in place of its gaps.
StridedArray by_structs(StridedArray array) {
  const Lanes lanes = std::exchange(array.lanes, {});
  const std::int64_t structs = divide_up(lanes.first + array.extents[0], 1 << lanes.bits);
  if (lanes.gap == 0 || structs <= 1 || array.extents[0] == 0) return array;
  array.narrow(0, -lanes.first, 1 << lanes.bits);
  const auto free = static_cast<int>(std::find(array.extents.begin() + 1, array.extents.end(), 1) -
                                     array.extents.begin());
  array.extents[free] = structs;
  array.strides[free] = array.extents[0] * array.strides[0] + lanes.gap;
  array.rank = std::max(array.rank, free + 1);
  return array;
}

/// The remainders that an array's addresses leave, counted from `base`; all of them if they wrap
/// around.
std::pair<std::int64_t, std::int64_t> remainders(const StridedArray& array, std::uintptr_t base,
                                                 std::int64_t modulus) {
  if (array.is_slice()) return {0, modulus};
  const auto first =
      static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(array.data) - base) % modulus;
  std::int64_t end = first + array.element.bytes();
  for (int axis = 0; axis < array.rank; ++axis)
    end += (array.extents[axis] - 1) * (array.strides[axis] % modulus);
  return end <= modulus ? std::pair(first, end) : std::pair(std::int64_t{0}, modulus);
}

}  // namespace

// Arrays that share a byte also share its remainder by any stride. For parts of one View, those
// remainders tell the indices apart.
void Spans::for_each_pair_among(std::span<const Span> spans,
                                const std::function<StridedArray(std::size_t)>& array_of,
                                const std::function<void(std::size_t, std::size_t)>& visit) {
  constexpr int axes = max_view_rank + 1;
  const std::uintptr_t base = spans.front().begin;
  const auto strides = array_of(spans.front().number).strides;
  std::vector<Box<axes>> boxes;
  Index<axes> units = Index<axes>::filled(1);
  for (const Span& span : spans) {
    const StridedArray array = array_of(span.number);
    Box<axes>& box = boxes.emplace_back();
    for (int axis = 0; axis < max_view_rank; ++axis)
      std::tie(box.lo[axis], box.hi[axis]) =
          remainders(array, base, std::max<std::int64_t>(strides[axis], 1));
    box.lo[max_view_rank] = static_cast<std::int64_t>(span.begin - base);
    box.hi[max_view_rank] = static_cast<std::int64_t>(span.end - base);
    for (int axis = 0; axis < axes; ++axis) units[axis] = std::max(units[axis], box.extent(axis));
  }
  const BoxTree<axes> tree(boxes.size(), [&](std::size_t i) { return boxes[i]; }, units);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    tree.for_each_meeting(boxes[i], [&](std::size_t k) {
      if (spans[i].number < spans[k].number) visit(spans[i].number, spans[k].number);
    });
  }
}

// NOLINTNEXTLINE(misc-no-recursion): once
bool overlap(const StridedArray& a, const StridedArray& b) {
  if (a.is_slice() || b.is_slice()) return overlap(by_structs(a), by_structs(b));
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
