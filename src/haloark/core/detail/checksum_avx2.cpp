// Compiled with -mavx2, so it must share no inline function with another file.
#include "haloark/core/detail/checksum_avx2.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace haloark::detail {

void update_checksum_with_avx2(void* state, const void* bytes, std::size_t count) {
  XXH3_64bits_update(static_cast<XXH3_state_t*>(state), bytes, count);
}

}  // namespace haloark::detail
