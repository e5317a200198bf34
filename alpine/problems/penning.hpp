#pragma once

#include <cstdint>

#include "problem.hpp"
#include "problems/sampling.hpp"

namespace alpine {

/// A bunch in the middle of a Penning trap. With alpha it is rippled along z.
struct Penning {
  static constexpr double length = 20;

  double alpha;

  KOKKOS_INLINE_FUNCTION Vec3 position(std::int64_t id) const {
    const Vec3 in_unit_cube{cut_to_box(3, halton<5>(id)), cut_to_box(1, halton<11>(id)),
                            Ripple{alpha}.sample(cut_to_box(4, halton<2>(id)))};
    return double{length} * in_unit_cube;
  }

  KOKKOS_INLINE_FUNCTION static Vec3 velocity(std::int64_t id) {
    const Normal normal;
    return {normal.sample(halton<7>(id)), normal.sample(halton<13>(id)),
            normal.sample(halton<3>(id))};
  }

  /// Normal about the middle of the box and without the tails beyond it, as a part of its length.
  KOKKOS_INLINE_FUNCTION static double cut_to_box(double spread, double fraction) {
    const double tail = Normal::cumulative(-length / 2 / spread);
    return 0.5 + spread * Normal().sample(tail + fraction * (1 - 2 * tail)) / length;
  }
};

inline constexpr Problem penning{
    .subcommand = {.name = "penning",
                   .summary = "A bunch of electrons in a Penning trap",
                   .dt = 10.0 / 2048,
                   .alpha = 0,
                   .steps = 400},
    .length = Penning::length,
    .total_charge = -1562.5,
    .mode_axis = 2,
    .create = create_with<Penning>,
    .trap = {.magnetic_field = 5, .centre = {10, 10, 10}, .field_gradient = {-0.75, -0.75, 1.5}}};

}  // namespace alpine
