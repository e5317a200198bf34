#pragma once

// The particles that fill the cubes evenly. Particle `id` starts on rank `id % ranks`.
#include "cubes.hpp"
#include "particles.hpp"

namespace bench {

/// On each rank.
inline int cloud_size(const Setup& setup) { return setup.scale * 1'000'000; }
inline int capacity_for(int size) { return size + size / 5; }

inline haloark::Decomposition<3> decomposition_of(const Cubes& cubes) {
  return haloark::Decomposition<3>::from_boxes(cubes.comm, cubes.cells(), haloark::periodic,
                                               cubes.blocks_of(cubes.rank));
}

inline haloark::Domain<3> domain_of(const Cubes& cubes) {
  return {{0, 0, 0}, {1, 1, static_cast<double>(cubes.ranks)}};
}

KOKKOS_INLINE_FUNCTION Vec3 start_of(std::int64_t id, int ranks) {
  return {fraction(id, 0), fraction(id, 1), fraction(id, 2) + static_cast<double>(id % ranks)};
}

/// How far the terraces lift what is at a position.
struct Terraces {
  explicit Terraces(const Cubes& cubes)
      : per_side(cubes.terraced ? Cubes::side / cubes.block : 1), ranks(cubes.ranks) {}

  KOKKOS_INLINE_FUNCTION double lift(const Vec3& at) const {
    const int steps = (static_cast<int>(at[0] * per_side) + static_cast<int>(at[1] * per_side)) / 2;
    return static_cast<double>(steps) / per_side;
  }
  KOKKOS_INLINE_FUNCTION Vec3 start(std::int64_t id) const {
    const Vec3 at = start_of(id, ranks);
    return {at[0], at[1], wrapped(at[2] + lift(at), ranks)};
  }
  KOKKOS_INLINE_FUNCTION int owner(const Vec3& at) const {
    return static_cast<int>(wrapped(at[2] - lift(at), ranks));
  }

  int per_side;
  int ranks;
};

/// Steps are multiples of 2^-32, like the positions, so that the right answer is exact.
struct RandomStep {
  std::uint64_t round;
  std::uint64_t reach;  ///< in those units

  KOKKOS_INLINE_FUNCTION double along(std::int64_t id, int axis) const {
    const std::uint64_t random = scramble((round << 32U) + 4 * id + axis) >> 32U;
    const std::uint64_t units = (random * (2 * reach + 1)) >> 32U;
    return (static_cast<double>(units) - static_cast<double>(reach)) / 4294967296.0;
  }
  KOKKOS_INLINE_FUNCTION Vec3 from(const Vec3& at, std::int64_t id) const {
    return {at[0] + along(id, 0), at[1] + along(id, 1), at[2] + along(id, 2)};
  }
};

inline void start_cloud(const Particles& particles, int size, const Cubes& cubes) {
  const int rank = cubes.rank;
  const Terraces terraces(cubes);
  Kokkos::parallel_for(
      "bench::start", size, KOKKOS_LAMBDA(int i) {
        particles.set(i, i * terraces.ranks + rank);
        particles.x(i) = terraces.start(i * terraces.ranks + rank);
      });
  Kokkos::fence();
}

}  // namespace bench
