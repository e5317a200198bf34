#include "haloark/core/detail/checksum.hpp"

#include "haloark/core/detail/checksum_avx2.hpp"

// Compiled in, so that users of an installed haloark need no xxHash of their own.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace haloark::detail {

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

struct RunningChecksum::State {
  XXH3_state_t xxh3;
};

RunningChecksum::RunningChecksum() : state_(std::make_unique<State>()) {
  XXH3_64bits_reset(&state_->xxh3);
}

RunningChecksum::~RunningChecksum() = default;

void RunningChecksum::add(std::span<const std::byte> bytes) {
#ifdef HALOARK_HAS_AVX2_CHECKSUM
  if (__builtin_cpu_supports("avx2"))
    return update_checksum_with_avx2(&state_->xxh3, bytes.data(), bytes.size());
#endif
  XXH3_64bits_update(&state_->xxh3, bytes.data(), bytes.size());
}

std::uint64_t RunningChecksum::value() const { return XXH3_64bits_digest(&state_->xxh3); }

}  // namespace haloark::detail
