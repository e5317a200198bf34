#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/core/element.hpp"

// Lossless compression of one piece. Each call throws in a build without Blosc.
namespace haloark::detail {

void require_codec();

/// Gives the length of what it has put at `to`, which is shorter than the elements, or else 0.
std::size_t compress(std::span<const std::byte> elements, const ElementType& type, std::byte* to);

/// False unless `stored` expands to exactly that many bytes. It allocates no more than those.
bool decompress(std::span<const std::byte> stored, std::size_t bytes, std::vector<std::byte>& to);

}  // namespace haloark::detail
