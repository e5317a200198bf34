#include <blosc.h>

#include <algorithm>

#include "haloark/checkpoint/detail/codec.hpp"

namespace haloark::detail {

void require_codec() {}

// The shuffle brings together the bytes that vary least, such as each component's exponents.
std::size_t compress(std::span<const std::byte> elements, const ElementType& type, std::byte* to) {
  constexpr int level = 1;
  constexpr std::size_t block_bytes = 1U << 20U;
  if (elements.size() < BLOSC_MAX_OVERHEAD + 1) return 0;
  const std::size_t shuffled =
      type.bytes() <= BLOSC_MAX_TYPESIZE ? type.bytes() : type.scalar_bytes;
  return std::max(blosc_compress_ctx(level, BLOSC_SHUFFLE, shuffled, elements.size(),
                                     elements.data(), to, elements.size() - 1, BLOSC_ZSTD_COMPNAME,
                                     block_bytes, /*numinternalthreads=*/1),
                  0);
}

bool decompress(std::span<const std::byte> stored, std::size_t bytes, std::vector<std::byte>& to) {
  std::size_t claimed = 0;
  if (blosc_cbuffer_validate(stored.data(), stored.size(), &claimed) != 0 || claimed != bytes)
    return false;
  to.resize(bytes);
  return blosc_decompress_ctx(stored.data(), to.data(), bytes, /*numinternalthreads=*/1) ==
         static_cast<int>(bytes);
}

}  // namespace haloark::detail
