#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/archive/detail/device_copy.hpp"

// Where a device's thread finds a word of its copy.
namespace haloark::detail {

/// A word's place along the first axes of its copy.
template <int axes>
struct WordIndex {
  std::uint32_t word;
  std::uint32_t quotients[axes] = {};

  HALOARK_INLINE WordIndex(const DeviceCopy& copy, std::uint32_t number) : word(number) {
    HALOARK_UNROLL
    for (int axis = 0; axis < axes; ++axis) quotients[axis] = copy.divisors[axis].divide(word);
  }

  /// Only copies of boxes run backwards, and only they pay for the sign.
  HALOARK_INLINE auto offset(const std::uint32_t* steps, std::size_t word_bytes) const {
    std::uint32_t words = word;
    HALOARK_UNROLL
    for (int axis = 0; axis < axes; ++axis) words += quotients[axis] * steps[axis];
    if constexpr (axes == max_rank) {
      return static_cast<std::int32_t>(words) * static_cast<std::int64_t>(word_bytes);
    } else {
      return words * word_bytes;
    }
  }

  HALOARK_INLINE std::uint32_t row(const DeviceCopy& copy) const {
    return quotients[0] - quotients[1] * copy.rows;
  }
};

HALOARK_INLINE std::uint64_t entry_of(const DeviceCopy& copy, const std::byte* list,
                                      std::int64_t row) {
  return list_entry(list + row * copy.list_stride, copy.wide_lists);
}

/// What the steps leave out of the offset of a side's row k: the list's entry, which is 0 without
/// a list, and a slice's gaps.
HALOARK_INLINE std::int64_t to_offset(const DeviceCopy& copy, std::uint32_t k,
                                      std::uint64_t entry) {
  const auto row = static_cast<std::int64_t>(entry);
  return row * copy.to_row_bytes + copy.to_lanes.gaps_before(copy.to_list != nullptr ? row : k);
}
HALOARK_INLINE std::int64_t from_offset(const DeviceCopy& copy, std::uint32_t k,
                                        std::uint64_t entry) {
  const auto row = static_cast<std::int64_t>(entry);
  return row * copy.from_row_bytes +
         copy.from_lanes.gaps_before(copy.from_list != nullptr ? row : k);
}

}  // namespace haloark::detail
