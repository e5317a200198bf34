#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include "options.hpp"
#include "particles.hpp"

namespace alpine {

/// What sets one problem apart from the others. Each file in problems/ defines one.
struct Problem {
  Subcommand subcommand;
  double length;  // of the cube's side, which is one wavelength of the measured mode
  double total_charge;
  int mode_axis;
  /// Fills the particles' Views, for the ids from `first_id` on.
  void (*create)(const Exec& exec, const Particles& particles, std::int64_t first_id, double alpha);
  Trap trap{};
};

/// A Problem's `create`, for a Sampler that gives the `position` and `velocity` of each id.
template <class Sampler>
void create_with(const Exec& exec, const Particles& particles, std::int64_t first_id,
                 double alpha) {
  const Sampler sampler{alpha};
  Kokkos::parallel_for(
      "alpine::create", particles.all(exec), KOKKOS_LAMBDA(std::size_t p) {
        const std::int64_t id = first_id + static_cast<std::int64_t>(p);
        particles.id(p) = id;
        particles.x(p) = sampler.position(id);
        particles.v(p) = sampler.velocity(id);
      });
}

}  // namespace alpine
