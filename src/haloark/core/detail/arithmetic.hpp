#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/core/detail/macros.hpp"

namespace haloark::detail {

/// The widest word, of at most 16 bytes, that divides an address, stride or size.
constexpr int word_dividing(std::uint64_t number) {
  number |= 16U;
  return static_cast<int>(number & (~number + 1));
}

/// Where share number `share` of `total` things starts. The first shares take the remainder.
constexpr std::int64_t share_start(std::int64_t total, std::int64_t shares, std::int64_t share) {
  const std::int64_t remainder = total % shares;
  return total / shares * share + (share < remainder ? share : remainder);
}

HALOARK_INLINE constexpr std::int64_t divide_up(std::int64_t number, std::int64_t by) {
  return (number + by - 1) / by;
}

/// Kernels cannot call std::min.
template <class T>
HALOARK_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

constexpr std::size_t round_up(std::size_t number, std::size_t multiple) {
  return (number + multiple - 1) / multiple * multiple;
}

}  // namespace haloark::detail
