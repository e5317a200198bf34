#include "support/joined_grids.hpp"

#include <algorithm>

#include "support/property.hpp"

namespace support {
namespace {

int own_axis(const JoinedGrids::Piece& piece, int axis) {
  return static_cast<int>(std::ranges::find(piece.axes, axis) - piece.axes.begin());
}

}  // namespace

JoinedGrids::JoinedGrids(int dimensions, int ranks)
    : space_(draw_grid(dimensions, dimensions == 3 ? 4 : 7)) {
  for (int axis = 0; axis < dimensions; ++axis) {
    if (!space_.periodic[axis]) mirrors_[axis] = {draw_flag(), draw_flag()};
  }
  const bool has_gaps = draw(0, 2) == 2;
  for (const Block& block : draw_blocks(space_, 1)) {
    if (!block.box.empty()) orient(pieces_.emplace_back(Piece{block.box}), ranks, has_gaps);
  }
}

void JoinedGrids::orient(Piece& piece, int ranks, bool has_gaps) const {
  piece.grid.dimensions = space_.dimensions;
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    std::swap(piece.axes[axis], piece.axes[draw(axis, space_.dimensions - 1)]);
    const int along = piece.axes[axis];
    piece.reversed[axis] = draw_flag();
    piece.grid.cells[axis] = piece.cells.extent(along);
    piece.grid.periodic[axis] =
        space_.periodic[along] && piece.grid.cells[axis] == space_.cells[along] && draw_flag();
  }
  piece.blocks =
      has_gaps ? draw_blocks_with_gaps(piece.grid, ranks) : draw_blocks(piece.grid, ranks);
}

haloark::GridSide JoinedGrids::side_of(int number, int axis, bool is_upper,
                                       const Box3& cells) const {
  const Piece& piece = pieces_[number];
  Box3 part;
  for (int own = 0; own < 3; ++own) {
    const int along = piece.axes[own];
    part.lo[own] = piece.reversed[own] ? piece.cells.hi[along] - cells.hi[along]
                                       : cells.lo[along] - piece.cells.lo[along];
    part.hi[own] = part.lo[own] + cells.extent(along);
  }
  const int own = own_axis(piece, axis);
  return {own, is_upper != piece.reversed[own] ? haloark::Side::upper : haloark::Side::lower,
          number, part};
}

std::optional<haloark::Connection> JoinedGrids::connection(int below, int above, int axis) const {
  const Piece& a = pieces_[below];
  const Piece& b = pieces_[above];
  const bool wraps = space_.periodic[axis] && a.cells.hi[axis] == space_.cells[axis];
  const Box3 common =
      haloark::detail::with_range(haloark::detail::intersection(a.cells, b.cells), axis, 0, 1);
  if ((wraps ? 0 : a.cells.hi[axis]) != b.cells.lo[axis] || common.empty() ||
      a.grid.periodic[own_axis(a, axis)])
    return std::nullopt;
  haloark::Connection joint{side_of(below, axis, true, common),
                            side_of(above, axis, false, common)};
  std::array<int, 3> axes{};
  for (int own = 0; own < 3; ++own) {
    axes[own] = own_axis(b, a.axes[own]);
    joint.flipped[own] = a.reversed[own] != b.reversed[axes[own]];
  }
  joint.axes = axes;
  return joint;
}

bool JoinedGrids::is_mirrored(const Box3& cells, int axis, bool is_upper) const {
  return is_upper ? mirrors_[axis][1] && cells.hi[axis] == space_.cells[axis]
                  : mirrors_[axis][0] && cells.lo[axis] == 0;
}

haloark::HaloOptions JoinedGrids::options(haloark::Stencil stencil) const {
  haloark::HaloOptions options{stencil};
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    for (int one = 0; one < std::ssize(pieces_); ++one) {
      for (int other = 0; other < std::ssize(pieces_); ++other) {
        if (const auto joint = connection(one, other, axis)) options.connections.push_back(*joint);
      }
      const Box3& cells = pieces_[one].cells;
      for (const bool is_upper : {false, true}) {
        const haloark::GridSide wall = side_of(one, axis, is_upper, cells);
        if (is_mirrored(cells, axis, is_upper))
          options.mirrors.push_back({wall.axis, wall.side, one});
      }
    }
  }
  return options;
}

std::optional<Original> JoinedGrids::original_of(int number, const Centring& centring,
                                                 const Index3& point) const {
  const Piece& piece = pieces_[number];
  Original original;
  for (int own = 0; own < space_.dimensions; ++own) {
    const int axis = piece.axes[own];
    const std::int64_t halves = 2 * point[own] + (centring.nodal[own] ? 0 : 1);
    const std::int64_t end = 2 * space_.cells[axis];
    std::int64_t x =
        piece.reversed[own] ? 2 * piece.cells.hi[axis] - halves : 2 * piece.cells.lo[axis] + halves;
    if (space_.periodic[axis]) x = (x % end + end) % end;
    while (x < 0 || x > end) {
      if (!mirrors_[axis][x < 0 ? 0 : 1]) return std::nullopt;
      x = x < 0 ? -x : 2 * end - x;
      original.mirrored[axis] = !original.mirrored[axis];
    }
    original.place[axis] = x;
  }
  return original;
}

}  // namespace support
