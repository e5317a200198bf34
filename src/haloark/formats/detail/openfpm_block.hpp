#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "haloark/core/box.hpp"
#include "haloark/core/element.hpp"

// The bytes that one rank of OpenFPM writes.
namespace haloark::detail {

/// Members as a C struct has them.
struct StructLayout {
  explicit StructLayout(const std::vector<ElementType>& members);

  std::vector<std::int64_t> offsets;
  std::int64_t bytes = 0;
};

struct BlockBytes {
  std::int64_t size;
  std::function<void(std::int64_t offset, std::span<std::byte> bytes)> read;
};

/// Structs for each index of a box, x fastest.
struct StructArray {
  std::int64_t offset = 0;  // in the block
  Box3 stored;              // as global indices, with ghosts
  Box3 own;
};

// These two throw unless the block is exactly what its counts and the given sizes make it.

/// Gives the number of particles. Their positions follow the first count, and their properties the
/// second.
std::int64_t parse_particle_block(const BlockBytes& block, std::int64_t position_bytes,
                                  std::int64_t struct_bytes);

std::vector<StructArray> parse_grid_block(const BlockBytes& block, int dimension,
                                          std::int64_t struct_bytes);

/// How many 64-bit numbers describe a patch.
constexpr std::int64_t descriptor_numbers(int dimension) { return 5 * dimension + 1; }

/// Describes a patch that has no ghosts.
std::vector<std::int64_t> descriptor_of(const Box3& box, int dimension);

}  // namespace haloark::detail
