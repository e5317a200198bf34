#pragma once

#include <cmath>
#include <cstdint>

#include "problem.hpp"
#include "problems/beams.hpp"

namespace alpine {

/// Two equal, cold beams that pass through each other.
struct TwoStream {
  static constexpr double length = 2 * M_PI / 0.5;

  double alpha;

  KOKKOS_INLINE_FUNCTION Vec3 position(std::int64_t id) const {
    return double{length} * rippled_along_z(id, alpha);
  }

  KOKKOS_INLINE_FUNCTION static Vec3 velocity(std::int64_t id) {
    const Beams beams{
        .spread = 0.1, .first_share = 0.5, .first_drift = -M_PI / 2, .second_drift = M_PI / 2};
    return beams.velocity(id);
  }
};

inline constexpr Problem two_stream{
    .subcommand = {.name = "two-stream",
                   .summary = "The instability of two opposed beams",
                   .dt = 0.05,
                   .alpha = 0.001,
                   .steps = 400},
    .length = TwoStream::length,
    .total_charge = -TwoStream::length * TwoStream::length * TwoStream::length,
    .mode_axis = 2,
    .create = create_with<TwoStream>};

}  // namespace alpine
