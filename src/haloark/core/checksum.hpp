#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace haloark::detail {

/// XXH3, 64 bits. Passing one result as the next call's seed chains several values into one.
std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// A checksum of numbers, by which ranks find out whether they passed the same arguments.
template <class... Numbers>
std::uint64_t fingerprint(std::uint64_t seed, const Numbers&... numbers) {
  ((seed = checksum(std::as_bytes(std::span(&numbers, 1)), seed)), ...);
  return seed;
}

}  // namespace haloark::detail
