#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "haloark/core/macros.hpp"

// Ownership is decided by comparing the stored position with edges computed on the host, so no
// rank or back end can round its way to another answer.
namespace haloark::detail {

struct DomainAxis {
  double lo = 0;
  double hi = 0;
  double lowest_float = 0;  // the least float that is not below lo
  double own_lo = 0;
  double own_hi = 0;
  const double* edges = nullptr;  // where each block starts, in device memory
  int blocks = 1;
  bool periodic = false;

  HALOARK_INLINE bool contains(double x) const { return x >= lo && x < hi; }

  /// The periodic image inside [lo, hi), as it will be stored. Values inside keep their bits.
  template <class Real>
  HALOARK_INLINE Real wrapped(Real x) const {
    if (contains(x)) return x;
    const double period = hi - lo;
    double image = x < lo ? x + period : x - period;
    if (image < lo || image > hi) {
      const double offset = ::fmod(x - lo, period);
      image = lo + (offset < 0 ? offset + period : offset);
    }
    // What rounds onto either side of the seam belongs at its lower side.
    const auto stored = static_cast<Real>(image);
    const double lowest = sizeof(Real) == 8 ? lo : lowest_float;
    return contains(stored) ? stored : static_cast<Real>(lowest);
  }

  HALOARK_INLINE int block_of(double x) const {
    int first = 0;
    for (int span = blocks; span > 1; span -= span / 2) {
      if (edges[first + span / 2] <= x) first += span / 2;
    }
    return first;
  }
};

struct Positions {
  std::byte* data = nullptr;
  std::int64_t particle_stride = 0;
  std::int64_t axis_stride = 0;
  int dimensions = 3;
  bool is_double = true;

  template <class Real>
  HALOARK_INLINE Real& at(std::int64_t particle, int axis) const {
    return *reinterpret_cast<Real*>(data + particle * particle_stride + axis * axis_stride);
  }
};

/// A particle outside this rank's block. One that only wraps around has this rank as destination.
struct Leaver {
  static constexpr int not_finite = -1;
  static constexpr int beyond_wall = -2;

  std::int64_t index;
  int destination;
};

/// The input of both migration kernels.
struct Leavers {
  Positions positions;
  DomainAxis axes[3];
  std::int64_t particles = 0;
  Leaver* list = nullptr;  // by rising index
  std::int64_t capacity = 0;
  std::int64_t* found = nullptr;  // may exceed the capacity; the list then lacks the last ones
};

HALOARK_INLINE bool is_finite(double x) {
  constexpr std::uint64_t exponent = 0x7ffULL << 52U;
  std::uint64_t bits = 0;
  ::memcpy(&bits, &x, sizeof bits);
  return (bits & exponent) != exponent;
}

/// A scan over all particles. It changes no position.
template <class Real>
struct FindLeavers {
  using value_type = std::int64_t;

  Leavers job;

  HALOARK_INLINE bool stays(std::int64_t i) const {
    bool inside = true;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= job.positions.dimensions) break;
      const double x = job.positions.at<Real>(i, axis);
      inside &= x >= job.axes[axis].own_lo && x < job.axes[axis].own_hi;
    }
    return inside;
  }

  HALOARK_INLINE int destination(std::int64_t i) const {
    int rank = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= job.positions.dimensions) break;
      const DomainAxis& domain = job.axes[axis];
      const Real x = job.positions.at<Real>(i, axis);
      if (!is_finite(x)) return Leaver::not_finite;
      if (!domain.periodic && !domain.contains(x)) return Leaver::beyond_wall;
      rank = rank * domain.blocks + domain.block_of(domain.wrapped(x));
    }
    return rank;
  }

  HALOARK_INLINE void operator()(std::int64_t i, std::int64_t& before, bool final) const {
    if (!stays(i)) {
      if (final && before < job.capacity) job.list[before] = {i, destination(i)};
      ++before;
    }
    if (final && i == job.particles - 1) *job.found = before;
  }
};

/// Brings each listed particle's position into the domain.
template <class Real>
struct WrapLeavers {
  Leavers job;

  HALOARK_INLINE void operator()(std::int64_t k) const {
    const std::int64_t i = job.list[k].index;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= job.positions.dimensions) break;
      Real& x = job.positions.at<Real>(i, axis);
      x = job.axes[axis].wrapped(x);
    }
  }
};

}  // namespace haloark::detail
