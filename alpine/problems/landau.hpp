#pragma once

#include <cmath>
#include <cstdint>

#include "problem.hpp"
#include "problems/sampling.hpp"

namespace alpine {

/// A thermal plasma whose density is 1 + alpha cos(k x) along each axis.
struct Landau {
  static constexpr double length = 2 * M_PI / 0.5;

  double alpha;

  // The most even bases, 2 and 3, go to the axis whose mode is measured.
  KOKKOS_INLINE_FUNCTION Vec3 position(std::int64_t id) const {
    const Ripple ripple{alpha};
    return double{length} * Vec3{ripple.sample(halton<2>(id)), ripple.sample(halton<5>(id)),
                                 ripple.sample(halton<11>(id))};
  }

  KOKKOS_INLINE_FUNCTION static Vec3 velocity(std::int64_t id) {
    const Normal normal;
    return {normal.sample(halton<3>(id)), normal.sample(halton<7>(id)),
            normal.sample(halton<13>(id))};
  }
};

inline constexpr Problem landau{.subcommand = {.name = "landau",
                                               .summary = "Landau damping of a Langmuir wave",
                                               .dt = 0.05,
                                               .alpha = 0.01,
                                               .steps = 260},
                                .length = Landau::length,
                                .total_charge = -Landau::length * Landau::length * Landau::length,
                                .mode_axis = 0,
                                .create = create_with<Landau>};

}  // namespace alpine
