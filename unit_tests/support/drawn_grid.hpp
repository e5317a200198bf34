#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "haloark/plan/detail/grid_pattern.hpp"

// Drawn decompositions, and an oracle for them that looks at one point at a time.
namespace support {

using haloark::Centring;
using haloark::detail::Block;
using haloark::detail::Box3;
using haloark::detail::GhostRegion;
using haloark::detail::Grid;
using haloark::detail::Index3;

Grid draw_grid(int dimensions, std::int64_t most_cells);
/// Uneven boxes, some of them empty, so that a rank has none, one or several. Sorted by rank.
std::vector<Block> draw_blocks(const Grid& grid, int ranks);
/// The same, with some of them left out.
std::vector<Block> draw_blocks_with_gaps(const Grid& grid, int ranks);
Centring draw_centring();
/// Widths up to `most`, a stencil and a centring.
GhostRegion draw_region(int dimensions, std::int64_t most);

/// The points that a View of `block` holds, ghosts included.
Box3 held_by(const Grid& grid, const Box3& block, const GhostRegion& region);
/// The point that this one is an image of; nothing beyond a wall.
std::optional<Index3> original_of(const Grid& grid, const Centring& centring, Index3 point);
/// A number from 0 that tells originals apart.
std::int64_t number_of(const Grid& grid, const Index3& original);
/// Whether `block` owns the point itself, and not merely its original.
bool owns(const Grid& grid, const Box3& block, const Centring& centring, const Index3& point);
/// Whether an exchange with this stencil covers a point that the block holds.
bool is_covered(const Grid& grid, const Box3& block, const GhostRegion& region,
                const Index3& point);

}  // namespace support
