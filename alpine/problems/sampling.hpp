#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

// A quiet start: particle i takes its coordinates from point i of a Halton sequence, through each
// distribution's inverse. Pseudo-random loading would drown the wave in noise.
namespace alpine {

/// The digits of `id + 1` in `Base`, mirrored about the point: a number strictly inside (0, 1).
template <int Base>
KOKKOS_INLINE_FUNCTION double halton(std::int64_t id) {
  double sum = 0;
  double place = 1;
  for (std::int64_t digits = id + 1; digits > 0; digits /= Base) {
    place /= Base;
    sum += place * static_cast<double>(digits % Base);
  }
  return sum;
}

/// Where a rising `distribution.cumulative` reaches `fraction`: Newton's method, which bisects
/// whenever a step would leave the bracket [lo, hi].
template <class Distribution>
KOKKOS_INLINE_FUNCTION double invert(const Distribution& distribution, double fraction, double x,
                                     double lo, double hi) {
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double excess = distribution.cumulative(x) - fraction;
    if (::fabs(excess) < 1e-15) break;
    (excess > 0 ? hi : lo) = x;
    const double next = x - excess / distribution.density(x);
    x = next > lo && next < hi ? next : (lo + hi) / 2;
  }
  return x;
}

/// Mean 0 and standard deviation 1.
struct Normal {
  KOKKOS_INLINE_FUNCTION static double density(double x) {
    return ::exp(-x * x / 2) / ::sqrt(2 * M_PI);
  }
  KOKKOS_INLINE_FUNCTION static double cumulative(double x) { return ::erfc(-x * M_SQRT1_2) / 2; }
  KOKKOS_INLINE_FUNCTION double sample(double fraction) const {
    return invert(*this, fraction, 2.5 * (fraction - 0.5), -10, 10);
  }
};

/// Proportional to 1 + alpha cos(2 pi x), on [0, 1).
struct Ripple {
  double alpha;

  KOKKOS_INLINE_FUNCTION double density(double x) const { return 1 + alpha * ::cos(2 * M_PI * x); }
  KOKKOS_INLINE_FUNCTION double cumulative(double x) const {
    return x + alpha * ::sin(2 * M_PI * x) / (2 * M_PI);
  }
  KOKKOS_INLINE_FUNCTION double sample(double fraction) const {
    return invert(*this, fraction, fraction, 0, 1);
  }
};

}  // namespace alpine
