#include "haloark/core/checksum.hpp"

// Compiled in, so that users of an installed haloark need no xxHash of their own.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace haloark::detail {

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace haloark::detail
