#pragma once

#include <cstdint>

#include "haloark/core/detail/macros.hpp"

namespace haloark::detail {

/// How the rows of a slice lie in an array of structs of arrays: evenly within each struct, and
/// with the other members between two structs. Any other array has no gap.
struct Lanes {
  std::int32_t gap = 0;     // in bytes
  std::uint16_t first = 0;  // the lane of row 0
  std::uint16_t bits = 0;   // a struct has 2 to this power lanes

  /// What the gaps add to a row's offset.
  HALOARK_INLINE std::int64_t gaps_before(std::int64_t row) const {
    return ((row + first) >> bits) * gap;
  }

  /// Makes that row the first, and gives its `gaps_before`.
  std::int64_t start_at(std::int64_t row) {
    const std::int64_t bytes = gaps_before(row);
    first = static_cast<std::uint16_t>((row + first) & ((1 << bits) - 1));
    return bytes;
  }

  friend bool operator==(const Lanes&, const Lanes&) = default;
};

}  // namespace haloark::detail
