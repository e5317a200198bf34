#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "haloark/core/box.hpp"
#include "haloark/plan/stencil.hpp"

namespace haloark {

/// One side of a grid, or a part of it.
struct GridSide {
  int axis = 0;
  Side side = Side::lower;
  int grid = 0;  ///< its number among a Halo's grids
  /// The cells that take part, along the other axes. By default, all.
  std::optional<Box<3>> part{};
};

/// Joins two sides in both directions, so that the ghosts beyond each are the cells behind the
/// other. A side may be joined to itself, if crossing it twice leads back.
struct Connection {
  GridSide from;
  GridSide to;
  /// For each axis of `from`, the axis of `to` that it runs along. By default the sides' own axes
  /// change places, and the others stay.
  std::optional<std::array<int, 3>> axes{};
  /// The axes of `from` that run the other way. For the side's own axis, the two sides tell.
  Vector<bool, 3> flipped{};
  /// Cells by which the sides are displaced along the axes of `to`, which must be periodic.
  Index<3> offset{};
  /// Axes of `from` that are not flipped, but along which vectors change sign all the same.
  Vector<bool, 3> negated{};
  /// Whether the nodes, edges and faces that lie in the two sides are the same points.
  bool shares_points = true;
};

/// A pole of a spherical grid that has `phi_cells` around a whole circle: the ghosts beyond it lie
/// half a turn away, and vectors' theta and phi components change sign. Points on the pole itself
/// are not shared. Throws if `phi_cells` is odd.
Connection pole(int theta_axis, Side side, int phi_axis, std::int64_t phi_cells);

/// The same with no half turn, for a wedge or an axisymmetric grid, which may lack the phi axis.
Connection wedge_pole(int theta_axis, Side side, int phi_axis);

/// A wall whose ghosts are the mirror images of the points inside.
struct Mirror {
  int axis = 0;
  std::optional<Side> side{};  ///< by default, both
  std::optional<int> grid{};   ///< by default, all
};

}  // namespace haloark
