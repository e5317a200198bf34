#pragma once

#include <cstdint>

#include "mesh.hpp"
#include "problems/sampling.hpp"

namespace alpine {

/// In the unit cube, with a density of 1 + alpha cos(2 pi z).
KOKKOS_INLINE_FUNCTION Vec3 rippled_along_z(std::int64_t id, double alpha) {
  return {halton<5>(id), halton<11>(id), Ripple{alpha}.sample(halton<2>(id))};
}

/// Two thermal populations that drift along z.
struct Beams {
  double spread;  // the standard deviation of each velocity
  double first_share;
  double first_drift;
  double second_drift;

  KOKKOS_INLINE_FUNCTION Vec3 velocity(std::int64_t id) const {
    const Normal normal;
    const double fraction = halton<3>(id);
    const bool is_first = fraction < first_share;
    const double within =
        is_first ? fraction / first_share : (fraction - first_share) / (1 - first_share);
    const Vec3 thermal{normal.sample(halton<7>(id)), normal.sample(halton<13>(id)),
                       normal.sample(within)};
    return spread * thermal + Vec3{0, 0, is_first ? first_drift : second_drift};
  }
};

}  // namespace alpine
