#include "haloark/core/detail/overlap.hpp"

#include <gtest/gtest.h>

#include <set>

#include "support/property.hpp"

namespace {

using haloark::detail::StridedArray;
using support::draw;

StridedArray draw_array(std::byte* memory) {
  StridedArray array{
      .data = memory + draw(0, 60), .element = {}, .rank = static_cast<int>(draw(1, 3))};
  array.element.components = static_cast<std::uint32_t>(draw(1, 4));
  for (int axis = 0; axis < array.rank; ++axis) {
    array.extents[axis] = draw(0, 4);
    array.strides[axis] = support::draw_from<std::int64_t>({0, 1, 4, 6, 8, 9, 24, 40});
  }
  return array;
}

std::set<const std::byte*> bytes_in(const StridedArray& array) {
  std::set<const std::byte*> bytes;
  for (std::int64_t number = 0; number < array.bytes(); ++number) {
    const std::byte* byte = array.data + number % array.element.bytes();
    std::int64_t rest = number / array.element.bytes();
    for (int axis = 0; axis < array.rank; rest /= array.extents[axis++])
      byte += rest % array.extents[axis] * array.strides[axis];
    bytes.insert(byte);
  }
  return bytes;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::vector<std::byte> memory(512);
  int shared = 0;
  support::check_property(3000, [&] {
    const StridedArray a = draw_array(memory.data());
    const StridedArray b = draw_array(memory.data());
    const auto of_a = bytes_in(a);
    const bool expected = std::ranges::any_of(
        bytes_in(b), [&](const std::byte* byte) { return of_a.contains(byte); });
    shared += expected ? 1 : 0;
    return overlap(a, b) == expected && overlap(b, a) == expected;
  });
  EXPECT_GT(shared, 100);
}

}  // namespace
