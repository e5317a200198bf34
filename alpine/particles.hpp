#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "mesh.hpp"

namespace alpine {

/// This rank's particles are the first `count` of each View. Charge over mass is -1.
struct Particles {
  std::size_t count = 0;
  Kokkos::View<Vec3*> x;
  Kokkos::View<Vec3*> v;
  Kokkos::View<std::int64_t*> id;

  /// Collective.
  void make_room(std::size_t capacity) {
    x = allocate<decltype(x)>("positions", capacity);
    v = allocate<decltype(v)>("velocities", capacity);
    id = allocate<decltype(id)>("ids", capacity);
  }

  Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>> all(const Exec& exec) const {
    return {exec, 0, count};
  }
};

/// External fields: a magnetic one along z, and an electric one that is linear about a centre.
struct Trap {
  double magnetic_field = 0;
  Vec3 centre{};
  Vec3 field_gradient{};

  bool is_on() const { return magnetic_field != 0 || field_gradient != Vec3{}; }
};

/// Cloud-in-cell: a particle is shared among the eight cells whose centres surround it.
class Cloud {
 public:
  explicit Cloud(const Mesh& mesh) : inverse_spacing_(1 / mesh.spacing) {
    for (int axis = 0; axis < 3; ++axis) {
      first_centre_[axis] = static_cast<double>(mesh.halo.ghosted().lo[axis]) + 0.5;
    }
  }

  struct Corner {
    int i, j, k;
    double weight;
  };

  /// Corners are numbered from 0 to 7.
  KOKKOS_INLINE_FUNCTION Corner corner(const Vec3& x, int number) const {
    int cell[3];
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double position = x[axis] * inverse_spacing_ - first_centre_[axis];
      const int below = static_cast<int>(position);
      const int upper = number >> (2 - axis) & 1;
      weight *= upper == 1 ? position - below : 1 - (position - below);
      cell[axis] = below + upper;
    }
    return {cell[0], cell[1], cell[2], weight};
  }

 private:
  double inverse_spacing_;
  Vec3 first_centre_{};
};

/// Sets `rho` to the density of this rank's particles. Its ghosts are left to be accumulated.
inline void deposit(const Mesh& mesh, const Particles& particles, double charge,
                    const ScalarField& rho) {
  Kokkos::deep_copy(mesh.exec, rho, 0.0);
  const Cloud cloud(mesh);
  const auto x = particles.x;
  const double density = charge / mesh.cell_volume();
  const bool threaded = mesh.exec.concurrency() > 1;
  Kokkos::parallel_for(
      "alpine::deposit", particles.all(mesh.exec), KOKKOS_LAMBDA(std::size_t p) {
        const Vec3 position = x(p);
        for (int number = 0; number < 8; ++number) {
          const Cloud::Corner at = cloud.corner(position, number);
          if (threaded) {
            Kokkos::atomic_fetch_add(&rho(at.i, at.j, at.k), density * at.weight);
          } else {
            rho(at.i, at.j, at.k) += density * at.weight;
          }
        }
      });
}

/// Gathers the field and kicks the velocities, from `before` the field's time to `after` it.
/// The magnetic field turns them in between, as in Boris' scheme. Returns this rank's sum of
/// squared velocities at the field's time.
inline double kick(const Mesh& mesh, const Particles& particles, const VectorField& E,
                   const Trap& external, double before, double after) {
  const Trap trap = external;
  const bool trapped = trap.is_on();
  const double cosine = std::cos(trap.magnetic_field * (before + after));
  const double sine = std::sin(trap.magnetic_field * (before + after));
  const Cloud cloud(mesh);
  const auto x = particles.x;
  const auto v = particles.v;
  double squares = 0;
  Kokkos::parallel_reduce(
      "alpine::kick", particles.all(mesh.exec),
      KOKKOS_LAMBDA(std::size_t p, double& sum) {
        Vec3 acceleration{};
        for (int number = 0; number < 8; ++number) {
          const Cloud::Corner at = cloud.corner(x(p), number);
          acceleration -= at.weight * E(at.i, at.j, at.k);
        }
        if (trapped) acceleration -= trap.field_gradient * (x(p) - trap.centre);
        Vec3 now = v(p) + before * acceleration;
        if (trapped)
          now = {cosine * now[0] - sine * now[1], sine * now[0] + cosine * now[1], now[2]};
        v(p) = now + after * acceleration;
        sum += dot(now, now);
      },
      squares);
  return squares;
}

inline void drift(const Exec& exec, const Particles& particles, double dt) {
  const auto x = particles.x;
  const auto v = particles.v;
  Kokkos::parallel_for(
      "alpine::drift", particles.all(exec), KOKKOS_LAMBDA(std::size_t p) { x(p) += dt * v(p); });
}

}  // namespace alpine
