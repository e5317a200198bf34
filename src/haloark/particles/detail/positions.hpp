#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "haloark/core/boundary.hpp"
#include "haloark/core/detail/arithmetic.hpp"
#include "haloark/core/vector.hpp"

// Positions, and the domain that they lie in, as kernels see them.
//
// Every decision compares a stored position with an edge that has the same bits everywhere, so no
// rank or back end can round its way to another answer.
namespace haloark::detail {

HALOARK_INLINE std::uint64_t bits_of(double x) {
  std::uint64_t bits = 0;
  ::memcpy(&bits, &x, sizeof bits);
  return bits;
}

HALOARK_INLINE bool is_finite(double x) {
  constexpr std::uint64_t exponent = 0x7ffULL << 52U;
  return (bits_of(x) & exponent) != exponent;
}

struct DomainAxis {
  double lo = 0;
  double hi = 0;
  double lowest_float = 0;  // the least float that is not below lo
  std::int64_t cells = 1;
  // A position times this is within one tick of its true place. It is 0 where doubles are too
  // coarse for that.
  double ticks_per_length = 0;
  std::int64_t inner_bits = 0;  // those of a tick's number within its cell, but the lowest
  int tick_bits = 0;            // a cell has 2^tick_bits ticks
  Boundary lower = Boundary::error;
  Boundary upper = Boundary::error;

  HALOARK_INLINE bool contains(double x) const { return x >= lo && x < hi; }
  HALOARK_INLINE Boundary side_of(double outside) const { return outside < lo ? lower : upper; }

  HALOARK_INLINE double far_image(double x) const {
    const double offset = ::fmod(x - lo, hi - lo);
    return lo + (offset < 0 ? offset + (hi - lo) : offset);
  }

  /// The periodic image inside [lo, hi) of a value outside, as it will be stored.
  template <class Real>
  HALOARK_INLINE Real wrapped(Real x) const {
    const double period = hi - lo;
    double image = x < lo ? x + period : x - period;
    if (image < lo || image > hi) image = far_image(x);
    // What rounds onto either side of the seam belongs at its lower side.
    const auto stored = static_cast<Real>(image);
    const double lowest = sizeof(Real) == 8 ? lo : lowest_float;
    return contains(stored) ? stored : static_cast<Real>(lowest);
  }

  /// Where a cell starts. Dividing last leaves nothing for a compiler to fuse.
  HALOARK_INLINE double edge(std::int64_t cell) const {
    if (cell == cells) return hi;
    return lesser(lo + (hi - lo) * static_cast<double>(cell) / static_cast<double>(cells), hi);
  }

  /// The cell of a value inside. Only near an edge does it have to work that edge out.
  HALOARK_INLINE std::int64_t cell_of(double x) const {
    const auto tick = static_cast<std::int64_t>((x - lo) * ticks_per_length);
    const std::int64_t guess = tick >> tick_bits;
    if (((tick + 1) & inner_bits) != 0) return guess;  // it is neither its first tick nor its last
    std::int64_t first = guess > 0 ? guess - 1 : 0;
    const std::int64_t end = ticks_per_length > 0 ? lesser(guess + 2, cells) : cells;
    for (std::int64_t span = end - first; span > 1; span -= span / 2)
      first += edge(first + span / 2) <= x ? span / 2 : 0;
    return first;
  }
};

using Point = Vector<double, 3>;

/// A half-open box in space. It is unbounded on the axes that a grid lacks.
struct RealBox {
  Point lo;
  Point hi;

  /// False for NaN, and free of branches.
  HALOARK_INLINE bool contains(const Point& x) const {
    int inside = 1;
    for (int axis = 0; axis < 3; ++axis) {
      inside &= static_cast<int>(x[axis] >= lo[axis]) & static_cast<int>(x[axis] < hi[axis]);
    }
    return inside != 0;
  }
};

/// One scalar a particle on each axis. The axes that a grid lacks repeat the first.
struct Positions {
  std::byte* data[3] = {};
  std::int64_t strides[3] = {};
  int dimensions = 3;
  bool is_double = true;

  int scalar_bytes() const { return is_double ? 8 : 4; }

  template <class Real>
  HALOARK_INLINE Real at(std::int64_t particle, int axis) const {
    return *reinterpret_cast<const Real*>(data[axis] + particle * strides[axis]);
  }
  template <class Real>
  HALOARK_INLINE Point point(std::int64_t particle) const {
    return {at<Real>(particle, 0), at<Real>(particle, 1), at<Real>(particle, 2)};
  }
};

}  // namespace haloark::detail
