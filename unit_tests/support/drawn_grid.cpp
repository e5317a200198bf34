#include "support/drawn_grid.hpp"

#include <algorithm>

#include "support/property.hpp"

namespace support {

Grid draw_grid(int dimensions, std::int64_t most_cells) {
  Grid grid{.dimensions = dimensions};
  for (int axis = 0; axis < dimensions; ++axis) {
    grid.cells[axis] = draw(1, most_cells);
    grid.periodic[axis] = draw_flag();
  }
  return grid;
}

std::vector<Block> draw_blocks(const Grid& grid, int ranks) {
  std::vector<Block> blocks{{.box = {{}, grid.cells}}};
  for (std::int64_t cuts = draw(0, 2 * ranks + 2); cuts > 0; --cuts) {
    Box3& lower = blocks[draw(0, std::ssize(blocks) - 1)].box;
    Box3 upper = lower;
    const auto axis = static_cast<int>(draw(0, grid.dimensions - 1));
    lower.hi[axis] = upper.lo[axis] =
        draw(std::min(lower.lo[axis] + 1, lower.hi[axis]), lower.hi[axis]);
    blocks.push_back({.box = upper});
  }
  std::vector<int> counts(ranks);
  for (Block& block : blocks) {
    block.rank = static_cast<int>(draw(0, ranks - 1));
    block.number = counts[block.rank]++;
  }
  std::ranges::stable_sort(blocks, {}, &Block::rank);
  return blocks;
}

std::vector<Block> draw_blocks_with_gaps(const Grid& grid, int ranks) {
  std::vector<Block> blocks = draw_blocks(grid, ranks);
  for (Block& block : blocks) {
    if (draw(0, 2) == 2) block.box.hi = block.box.lo;
  }
  return blocks;
}

Centring draw_centring() {
  return draw_flag() ? Centring{{draw_flag(), draw_flag(), draw_flag()}} : Centring::cell();
}

GhostRegion draw_region(int dimensions, std::int64_t most) {
  GhostRegion region;
  for (int axis = 0; axis < dimensions; ++axis) {
    region.widths.lower[axis] = draw(0, most);
    region.widths.upper[axis] = draw(0, most);
  }
  region.stencil = draw_flag() ? haloark::Stencil::faces : haloark::Stencil::full;
  region.centring = draw_centring();
  return region;
}

Box3 held_by(const Grid& grid, const Box3& block, const GhostRegion& region) {
  Box3 held = block;
  for (int axis = 0; axis < grid.dimensions && !block.empty(); ++axis) {
    held.lo[axis] -= region.widths.lower[axis];
    held.hi[axis] += region.widths.upper[axis] + (region.centring.nodal[axis] ? 1 : 0);
  }
  return held;
}

std::optional<Index3> original_of(const Grid& grid, const Centring& centring, Index3 point) {
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const std::int64_t cells = grid.cells[axis];
    if (grid.periodic[axis]) point[axis] = (point[axis] % cells + cells) % cells;
    if (point[axis] < 0 || point[axis] > (centring.nodal[axis] ? cells : cells - 1))
      return std::nullopt;
  }
  return point;
}

std::int64_t number_of(const Grid& grid, const Index3& original) {
  return (original[0] * (grid.cells[1] + 1) + original[1]) * (grid.cells[2] + 1) + original[2];
}

bool owns(const Grid& grid, const Box3& block, const Centring& centring, const Index3& point) {
  Index3 cell = point;
  for (int axis = 0; axis < 3; ++axis) cell[axis] = std::min(cell[axis], grid.cells[axis] - 1);
  return original_of(grid, centring, point) == point && block.contains(cell);
}

bool is_covered(const Grid& grid, const Box3& block, const GhostRegion& region,
                const Index3& point) {
  const Box3 core = held_by(grid, block, {.widths = {}, .centring = region.centring});
  int axes_outside = 0;
  for (int axis = 0; axis < 3; ++axis) {
    axes_outside += point[axis] < core.lo[axis] || point[axis] >= core.hi[axis] ? 1 : 0;
  }
  return region.stencil == haloark::Stencil::full || axes_outside <= 1;
}

}  // namespace support
