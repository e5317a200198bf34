#pragma once

#include <cmath>
#include <cstdint>

#include "problem.hpp"
#include "problems/beams.hpp"

namespace alpine {

/// A thermal plasma, a tenth of which is a fast beam.
struct BumpOnTail {
  static constexpr double length = 2 * M_PI / 0.21;

  double alpha;

  KOKKOS_INLINE_FUNCTION Vec3 position(std::int64_t id) const {
    return double{length} * rippled_along_z(id, alpha);
  }

  KOKKOS_INLINE_FUNCTION static Vec3 velocity(std::int64_t id) {
    const Beams beams{.spread = M_SQRT1_2, .first_share = 0.9, .first_drift = 0, .second_drift = 4};
    return beams.velocity(id);
  }
};

inline constexpr Problem bump_on_tail{
    .subcommand = {.name = "bump-on-tail",
                   .summary = "The instability of a weak beam in a plasma",
                   .dt = 0.05,
                   .alpha = 0.001,
                   .steps = 700},
    .length = BumpOnTail::length,
    .total_charge = -BumpOnTail::length * BumpOnTail::length * BumpOnTail::length,
    .mode_axis = 2,
    .create = create_with<BumpOnTail>};

}  // namespace alpine
