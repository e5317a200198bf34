#pragma once

#include <cstddef>
#include <cstdint>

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

constexpr std::size_t round_up(std::size_t number, std::size_t multiple) {
  return (number + multiple - 1) / multiple * multiple;
}

}  // namespace haloark::detail
