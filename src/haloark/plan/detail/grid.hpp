#pragma once

#include <cstdint>
#include <string>

#include "haloark/core/box.hpp"
#include "haloark/core/centring.hpp"
#include "haloark/core/detail/arithmetic.hpp"

namespace haloark::detail {

inline constexpr std::int64_t max_cells = std::int64_t{1} << 56;

/// Gives the axis, or throws if a grid has no such one.
int checked_axis(int axis, int dimensions);

struct Block {
  int rank = 0;
  int number = 0;  // among its rank's blocks
  Box3 box;
};

/// Ghost layers below and above a block, along each axis.
struct Widths {
  Index3 lower{};
  Index3 upper{};

  friend bool operator==(const Widths&, const Widths&) = default;
};

constexpr Box3 grown(const Box3& box, const Widths& widths) {
  return {box.lo - widths.lower, box.hi + widths.upper};
}

constexpr Box3 with_range(Box3 box, int axis, std::int64_t lo, std::int64_t hi) {
  box.lo[axis] = lo;
  box.hi[axis] = hi;
  return box;
}

struct Grid {
  int dimensions = 3;
  Index3 cells{1, 1, 1};
  Vector<bool, 3> periodic{};

  /// Throws unless the size is possible.
  void check() const;

  /// 1 along each of the grid's axes that is nodal.
  Index3 extra_points(const Centring& centring) const {
    Index3 extra{};
    for (int axis = 0; axis < dimensions; ++axis) extra[axis] = centring.nodal[axis] ? 1 : 0;
    return extra;
  }

  /// The same centring, but not nodal along the axes that the grid lacks.
  Centring own_axes_of(Centring centring) const {
    for (int axis = dimensions; axis < 3; ++axis) centring.nodal[axis] = false;
    return centring;
  }

  /// The points that a block of these cells holds, ghosts aside.
  Box3 held_points(const Box3& block, const Centring& centring) const {
    return block.empty() ? block : Box3{block.lo, block.hi + extra_points(centring)};
  }

  /// The points that a block of these cells owns, if there are no gaps and no joined sides.
  Box3 owned_points(const Box3& block, const Centring& centring) const;
  Box3 all_points(const Centring& centring) const { return owned_points({{}, cells}, centring); }

  /// "[0, 4) x [2, 8)"
  std::string text(const Box3& box) const;

  friend bool operator==(const Grid&, const Grid&) = default;
};

}  // namespace haloark::detail
