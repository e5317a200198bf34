// The first bytes give the types, and the rest is a block of an OpenFPM file.
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "haloark/core/error.hpp"
#include "haloark/formats/detail/openfpm_block.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace haloark::detail;
  constexpr std::size_t type_bytes = 3;
  if (size < type_bytes) return 0;
  const int dimension = data[0] % 4;
  const std::int64_t position_bytes = 1 + data[1];
  const std::int64_t struct_bytes = 1 + data[2];
  const BlockBytes block{static_cast<std::int64_t>(size - type_bytes),
                         [&](std::int64_t offset, std::span<std::byte> bytes) {
                           std::memcpy(bytes.data(), data + type_bytes + offset, bytes.size());
                         }};

  // What is accepted lies within the block.
  if (dimension == 0) {
    const std::int64_t count = parse_particle_block(block, position_bytes, struct_bytes);
    if (16 + count * (position_bytes + struct_bytes) != block.size) std::abort();
    return 0;
  }
  for (const auto& [offset, stored, own] : parse_grid_block(block, dimension, struct_bytes)) {
    if (offset + stored.size() * struct_bytes > block.size) std::abort();
    if (!own.empty() && intersection(own, stored) != own) std::abort();
  }
  return 0;
} catch (const haloark::Error&) {
  return 0;
}
