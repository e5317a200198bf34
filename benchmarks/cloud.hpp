#pragma once

// The particles that fill the cubes evenly. Particle `id` starts on rank `id % ranks`.
#include "cubes.hpp"
#include "particles.hpp"

namespace bench {

inline constexpr int cloud_size = 1'000'000;  // on each rank
inline constexpr int cloud_capacity = cloud_size + cloud_size / 5;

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

inline void start_cloud(const Particles& particles, const Cubes& cubes) {
  const int rank = cubes.rank;
  const int ranks = cubes.ranks;
  Kokkos::parallel_for(
      "bench::start", cloud_size, KOKKOS_LAMBDA(int i) {
        particles.set(i, i * ranks + rank);
        particles.x(i) = start_of(i * ranks + rank, ranks);
      });
  Kokkos::fence();
}

}  // namespace bench
