#pragma once

#include <vector>

#include "haloark/core/boundary.hpp"
#include "haloark/core/box.hpp"

namespace haloark {

/// The space that a grid covers: lo <= x < hi on each axis. Cell c of N starts at
/// `lo + (hi - lo) * c / N`, or at `edges[axis][c]`, and a particle exactly there belongs to it.
/// It can be a checkpoint's `value`.
template <int Dim>
struct Domain {
  Vector<double, Dim> lo{};
  Vector<double, Dim> hi{};
  Vector<Boundary, Dim> lower_boundary{};  ///< what lies below `lo`
  Vector<Boundary, Dim> upper_boundary{};
  /// For an axis with uneven cells, its N + 1 rising edges. They go from `lo` to `hi`, or both of
  /// those are left at 0.
  std::vector<double> edges[Dim]{};  // with a std::array, HIP's clang refuses a global Domain

  /// For an Archive's `write` and `read`.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(lo, hi, lower_boundary, upper_boundary);
    for (std::vector<double>& of_axis : edges) archive(of_axis);
  }

  friend bool operator==(const Domain&, const Domain&) = default;
};

namespace detail {

template <int Dim>
Domain<3> padded(const Domain<Dim>& domain) {
  Domain<3> whole{resized<3>(domain.lo), resized<3>(domain.hi, 1.0),
                  resized<3>(domain.lower_boundary), resized<3>(domain.upper_boundary)};
  for (int axis = 0; axis < Dim; ++axis) {
    const std::vector<double>& edges = whole.edges[axis] = domain.edges[axis];
    if (edges.empty() || domain.lo[axis] != 0 || domain.hi[axis] != 0) continue;
    whole.lo[axis] = edges.front();
    whole.hi[axis] = edges.back();
  }
  return whole;
}

}  // namespace detail
}  // namespace haloark
