#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include "mesh.hpp"
#include "sampling.hpp"

namespace alpine {

/// Landau damping: a thermal plasma whose density is 1 + alpha cos(k x) along each axis.
struct Landau {
  static constexpr double wavenumber = 0.5;
  static constexpr int mode_axis = 0;
  static constexpr double length = 2 * M_PI / wavenumber;
  static constexpr double total_charge = -length * length * length;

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

}  // namespace alpine
