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

TEST(Overlap, ManySpansMissNoPair) {
  std::vector<std::byte> memory(512);
  support::check_property(50, [&] {
    std::vector<StridedArray> arrays(60);
    haloark::detail::Spans spans;
    for (std::size_t i = 0; i < arrays.size(); ++i)
      spans.add(arrays[i] = draw_array(memory.data()), i);
    int missed = 0;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      for (std::size_t k = 0; k < i; ++k) missed += overlap(arrays[i], arrays[k]) ? 1 : 0;
    }
    spans.for_each_pair(
        [&](std::size_t i) { return arrays[i]; },
        [&](std::size_t i, std::size_t k) { missed -= overlap(arrays[i], arrays[k]) ? 1 : 0; });
    return missed == 0;
  });
}

TEST(Overlap, TheInterleavedBlocksOfOneViewMakeNoPair) {
  constexpr std::int64_t blocks = 1000;
  std::vector<std::byte> memory(blocks * 64);
  const auto block = [&](std::size_t i) {
    return StridedArray{.data = &memory[i],
                        .extents = StridedArray::shape(4, 4, 4),
                        .strides = {blocks, 4 * blocks, 16 * blocks},
                        .element = {},
                        .rank = 3};
  };
  haloark::detail::Spans spans;
  for (std::size_t i = 0; i < blocks; ++i) spans.add(block(i), i);
  int pairs = 0;
  spans.for_each_pair(block, [&](std::size_t /*i*/, std::size_t /*k*/) { ++pairs; });
  EXPECT_EQ(pairs, 0);
}

}  // namespace
