#pragma once

#include "haloark/core/vector.hpp"

namespace haloark {

/// Where in a cell a field's values lie.
///
/// Along a nodal axis, point i is the lower side of cell i, and a block of n cells holds n + 1
/// points. The last is a copy of its neighbour's first, except at a wall, where the block owns it.
struct Centring {
  Vector<bool, 3> nodal{};

  static constexpr Centring cell() { return {}; }
  static constexpr Centring node() { return {{true, true, true}}; }
  /// On the faces whose normal is `axis`.
  static constexpr Centring face(int axis) { return {{axis == 0, axis == 1, axis == 2}}; }
  /// On the edges that run along `axis`.
  static constexpr Centring edge(int axis) { return {{axis != 0, axis != 1, axis != 2}}; }

  friend constexpr bool operator==(const Centring&, const Centring&) = default;
};

}  // namespace haloark
