// A device's copies against the host's, on the same bytes.
#include "haloark/archive/detail/device_copy.hpp"

#include <algorithm>

#include "haloark/archive/detail/host_kernels.hpp"
#include "haloark/device/detail/buffer.hpp"
#include "support/array.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using namespace haloark::detail;

TEST(DeviceCopy, DividesEveryNumberBelowTwoToThe31) {
  constexpr std::int64_t largest = (std::int64_t{1} << 31) - 1;
  check_property(3000, [] {
    const std::int64_t divisor = std::max<std::int64_t>(draw(1, largest) >> draw(0, 30), 1);
    const std::int64_t multiple = largest / divisor * divisor;
    return std::ranges::all_of(
        std::array{draw(0, largest), largest, multiple, multiple - 1, divisor - 1},
        [&](std::int64_t number) {
          return Divisor::of(divisor).divide(number) == number / divisor;
        });
  });
}

/// Makes copies within some memory, which holds their lists too.
using MakeCopies = std::function<std::vector<StridedCopy>(std::byte* memory)>;

bool moves_as_the_host_does(std::vector<std::byte> memory, const MakeCopies& make,
                            std::int64_t most_words) {
  const auto on_device = array_of("memory", memory);
  std::vector<DeviceCopy> table;
  make_device_copies(make(on_device.strided().data), table, most_words);
  CopyLaunch job = assign_warps(table);
  const Buffer resident = buffer_holding(exec().executor(), std::as_bytes(job.copies));
  job.resident = resident.as<DeviceCopy>();
  exec().executor().launch(job);
  move_on_host(make(memory.data()), 0, 1);
  return on_device.bytes() == memory;
}

constexpr std::int64_t side_bytes = 40'000;

TEST(DeviceCopy, TakesAnyShapeAndAlignmentAndCutsWhatIsTooLarge) {
  if (on_host()) GTEST_SKIP() << "needs a device";
  check_property(400, [] {
    StridedArray shape{.element = {.components = draw_from<std::uint32_t>({1, 2, 3, 4, 8, 16, 24})},
                       .rank = static_cast<int>(draw(1, 4))};
    for (int axis = 0; axis < shape.rank; ++axis)
      shape.extents[axis] = draw(1, shape.rank == 1 ? 200 : 4);
    const auto draw_side = [&] {
      StridedArray whole = shape;
      for (int axis = 0; axis < shape.rank; ++axis) whole.extents[axis] += draw(0, 1);
      StridedArray side = dense(whole, nullptr, {draw_flag() ? first_fastest : last_fastest});
      side.extents = shape.extents;
      return std::tuple(side, draw_flag() ? 0 : draw(0, 16), draw(0, 2) == 0);
    };
    const auto sides = std::pair(draw_side(), draw_side());

    std::vector<std::uint32_t> rows = counting<std::uint32_t>(shape.extents[0]);
    std::ranges::reverse(rows);
    std::vector<std::byte> memory = noise(3 * side_bytes, 1);
    std::ranges::copy(bytes_of(rows), memory.begin());
    const auto make = [&](std::byte* data) {
      auto [to, to_offset, lists_to] = sides.first;
      auto [from, from_offset, lists_from] = sides.second;
      to.data = data + side_bytes + to_offset;
      from.data = data + 2 * side_bytes + from_offset;
      const IndexList list{data, 4, shape.extents[0], false};
      return std::vector{
          strided_copy(to, from, lists_to ? &list : nullptr, lists_from ? &list : nullptr)};
    };
    return moves_as_the_host_does(memory, make, draw_from<std::int64_t>({1 << 30, 1 << 30, 50}));
  });
}

TEST(DeviceCopy, ThreadsTakeSeveralWordsInALargeLaunch) {
  if (on_host()) GTEST_SKIP() << "needs a device";
  constexpr std::int64_t count = 2'200'001;
  for (const std::int64_t bytes : {count / 7, count}) {
    const auto make = [bytes](std::byte* data) {
      const StridedArray even{
          .data = data, .extents = StridedArray::shape(bytes), .strides = {2}, .element = {}};
      return std::vector{strided_copy(dense(even, data + 2 * count), even),
                         byte_copy(data + 3 * count, data + 1, 50'000)};
    };
    EXPECT_TRUE(moves_as_the_host_does(noise(4 * count, 2), make, 1 << 30));
  }
}

// Each of 40 rows takes five values in turn, from two sources.
TEST(DeviceCopy, AListedSumMayBeCutAmidARow) {
  if (on_host()) GTEST_SKIP() << "needs a device";
  std::vector<std::uint32_t> lists(400);
  for (std::uint32_t k = 0; k < 200; ++k) {
    lists[k] = k / 5;
    lists[200 + k] = k % 5 * 40 + k / 5;
  }
  std::vector<std::byte> memory = noise(8000, 3);
  std::ranges::copy(bytes_of(lists), memory.begin());
  const auto make = [](std::byte* data) {
    const StridedArray shape{.extents = StridedArray::shape(200),
                             .element = element_type<std::uint64_t>()};
    const IndexList rows{data, 4, 200, false};
    const IndexList sources{data + 800, 4, 200, false};
    std::vector<StridedCopy> terms;
    for (const auto& [offset, limit] : {std::pair(4000, 80), std::pair(6000, 200)}) {
      const StridedArray to = dense(shape, data + 2000);
      const StridedArray from = dense(shape, data + offset);
      terms.push_back(Traversal(to, from, true).copy(to, from, Combine::add, &rows, &sources));
      terms.back().row_limit = limit;
    }
    terms.back().earlier_terms = 1;
    return terms;
  };
  for (const std::int64_t most_words : {1 << 30, 13})
    EXPECT_TRUE(moves_as_the_host_does(memory, make, most_words));
}

TEST(DeviceCopy, AnOddAddressOrLengthLeavesTheWordsWide) {
  alignas(16) std::array<std::byte, 4000> memory{};
  const StridedArray doubles{.data = memory.data(),
                             .extents = StridedArray::shape(99),
                             .strides = {16},
                             .element = element_type<double>()};
  const std::array copies{byte_copy(&memory[2003], memory.data(), 1001),
                          strided_copy(dense(doubles, &memory[2003]), doubles)};
  std::vector<DeviceCopy> table;
  make_device_copies(copies, table);
  ASSERT_EQ(table.size(), 2);
  EXPECT_EQ(table[0].word_bytes, 16);
  EXPECT_LT(table[0].head + table[0].tail, 64);
  EXPECT_EQ(table[1].word_bytes, 8);
}

}  // namespace
