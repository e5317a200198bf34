// Lennard-Jones particles in a periodic box, by velocity Verlet. Each pair is computed once, on one
// rank, and the ghosts' forces go back to their owners. The total energy must hold.
#include <array>
#include <cmath>
#include <cstdio>

#include <haloark/haloark.hpp>

#include "lesson.hpp"

using Range = Kokkos::RangePolicy<Exec>;
using Vec3 = haloark::Vector<double, 3>;

constexpr int per_side = 7;
constexpr double spacing = 1.15;
constexpr double reach = 2.5;
constexpr double dt = 0.002;
constexpr int steps = 200;

struct Atoms {
  std::size_t count = 0;
  Kokkos::View<Vec3*> x, v, force;
  Kokkos::View<int*> id;
};

/// A cubic lattice with stirred velocities.
Atoms lattice(int count) {
  const Atoms atoms{static_cast<std::size_t>(count),
                    Kokkos::View<Vec3*>("x", count),
                    Kokkos::View<Vec3*>("v", count),
                    {},
                    Kokkos::View<int*>("id", count)};
  Kokkos::parallel_for(
      "lattice", count, KOKKOS_LAMBDA(int i) {
        const int site[] = {i / per_side / per_side, i / per_side % per_side, i % per_side};
        for (int axis = 0; axis < 3; ++axis) {
          atoms.x(i)[axis] = spacing * site[axis];
          atoms.v(i)[axis] = 2 * ::sin(1.0 * i * i + axis);
        }
        atoms.id(i) = i;
      });
  return atoms;
}

/// Returns the potential energy, shifted to 0 at the cutoff. A pair belongs to its lower id.
double add_pair_forces(const Exec& exec, const Atoms& atoms, std::size_t with_ghosts) {
  const double shift = 4 * (std::pow(reach, -12) - std::pow(reach, -6));
  double energy = 0;
  Kokkos::deep_copy(exec, atoms.force, Vec3{});
  Kokkos::parallel_reduce(
      "forces", Range(exec, 0, atoms.count),
      KOKKOS_LAMBDA(int i, double& sum) {
        for (std::size_t j = 0; j < with_ghosts; ++j) {
          const Vec3 apart = atoms.x(i) - atoms.x(j);
          const double r2 = dot(apart, apart);
          if (atoms.id(j) <= atoms.id(i) || r2 >= reach * reach) continue;
          const double s6 = 1 / (r2 * r2 * r2);
          sum += 4 * s6 * (s6 - 1) - shift;
          for (int axis = 0; axis < 3; ++axis) {
            const double push = 24 * s6 * (2 * s6 - 1) / r2 * apart[axis];
            Kokkos::atomic_fetch_add(&atoms.force(i)[axis], push);
            Kokkos::atomic_fetch_add(&atoms.force(j)[axis], -push);
          }
        }
      },
      energy);
  return energy;
}

/// Returns the kinetic energy between the two kicks.
double kick_and_drift(const Exec& exec, const Atoms& atoms, double first_kick) {
  double energy = 0;
  Kokkos::parallel_reduce(
      "push", Range(exec, 0, atoms.count),
      KOKKOS_LAMBDA(int i, double& sum) {
        atoms.v(i) += first_kick * atoms.force(i);
        sum += dot(atoms.v(i), atoms.v(i)) / 2;
        atoms.v(i) += dt / 2 * atoms.force(i);
        atoms.x(i) += double{dt} * atoms.v(i);
      },
      energy);
  return energy;
}

bool simulate() {
  const Exec exec;
  const auto grid =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {16, 16, 16}, haloark::periodic);
  const haloark::Domain<3> domain{{}, Vec3::filled(per_side * spacing)};
  haloark::Migration migration(exec, grid, domain);
  haloark::GhostParticles ghosts(exec, grid, domain, reach);

  Atoms atoms = lattice(this_rank() == 0 ? per_side * per_side * per_side : 0);
  std::array<double, 2> energies{};
  for (int step = 0; step <= steps; ++step) {
    atoms.count = migration.run(atoms.count, atoms.x, atoms.v, atoms.id).count;
    const std::size_t all = atoms.count + ghosts.create(atoms.count, atoms.x, atoms.id).ghosts;
    if (atoms.force.extent(0) < all) Kokkos::realloc(atoms.force, atoms.x.extent(0));
    const double potential = add_pair_forces(exec, atoms, all);
    ghosts.accumulate(atoms.force);
    energies[step == 0 ? 0 : 1] = potential + kick_and_drift(exec, atoms, step == 0 ? 0 : dt / 2);
  }

  const double first = sum_over_ranks(energies[0]);
  const double last = sum_over_ranks(energies[1]);
  if (this_rank() == 0) std::printf("energy %.4f at first, and %.4f at last\n", first, last);
  return std::abs(last / first - 1) < 1e-3;
}

int main(int argc, char** argv) { return run_lesson(argc, argv, simulate); }
