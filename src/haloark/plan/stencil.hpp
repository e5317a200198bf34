#pragma once

#include <cstdint>

#include "haloark/core/box.hpp"

namespace haloark {

/// Which ghosts an exchange covers.
enum class Stencil : std::uint8_t {
  full,  ///< faces, edges and corners
  faces  ///< only those that differ from the block along one axis
};

/// One end of an axis.
enum class Side : std::uint8_t { lower, upper };

/// The ghosts beyond one wall.
template <int Dim>
struct Wall {
  int axis = 0;
  Side side = Side::lower;
  Box<Dim> box;
};

}  // namespace haloark
