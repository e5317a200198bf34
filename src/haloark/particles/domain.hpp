#pragma once

#include "haloark/core/boundary.hpp"
#include "haloark/core/box.hpp"

namespace haloark {

/// The space that a grid covers: lo <= x < hi on each axis, in cells of equal size. Cell c of N
/// starts at `lo + (hi - lo) * c / N`, and a particle exactly there belongs to it.
template <int Dim>
struct Domain {
  Vector<double, Dim> lo{};
  Vector<double, Dim> hi{};
  Vector<Boundary, Dim> lower_boundary{};  ///< what lies below `lo`
  Vector<Boundary, Dim> upper_boundary{};
};

namespace detail {

template <int Dim>
Domain<3> padded(const Domain<Dim>& domain) {
  return {resized<3>(domain.lo), resized<3>(domain.hi, 1.0), resized<3>(domain.lower_boundary),
          resized<3>(domain.upper_boundary)};
}

}  // namespace detail
}  // namespace haloark
