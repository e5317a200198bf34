#pragma once

#include <cstddef>

namespace haloark::detail {

/// XXH3_64bits_update, for a processor that has AVX2. A load is bound by it, and it takes half the
/// time of the one for any x86-64.
void update_checksum_with_avx2(void* state, const void* bytes, std::size_t count);

}  // namespace haloark::detail
