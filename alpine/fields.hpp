#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>

#include "mesh.hpp"

// Kernels on the grid's fields. Those that return a number are collective.
namespace alpine {

/// E = -grad(phi) on the owned cells, by central differences.
inline void take_gradient(const Mesh& mesh, const ScalarField& phi, const VectorField& E) {
  const double scale = -0.5 / mesh.spacing;
  mesh.for_each_cell(
      "alpine::gradient", KOKKOS_LAMBDA(int i, int j, int k) {
        E(i, j, k) =
            scale * Vec3{phi(i + 1, j, k) - phi(i - 1, j, k), phi(i, j + 1, k) - phi(i, j - 1, k),
                         phi(i, j, k + 1) - phi(i, j, k - 1)};
      });
}

inline double mean(const Mesh& mesh, const ScalarField& field) {
  const double total = mesh.sum_over_cells(
      "alpine::mean", KOKKOS_LAMBDA(int i, int j, int k, double& sum) { sum += field(i, j, k); });
  return total / mesh.cell_count();
}

inline double field_energy(const Mesh& mesh, const VectorField& E) {
  const double squares = mesh.sum_over_cells(
      "alpine::field_energy",
      KOKKOS_LAMBDA(int i, int j, int k, double& sum) { sum += dot(E(i, j, k), E(i, j, k)); });
  return 0.5 * squares * mesh.cell_volume();
}

/// The mean of E[axis] cos(k x + phase), where x runs along `axis`.
inline double projection(const Mesh& mesh, const VectorField& E, int axis, double wavenumber,
                         double phase) {
  const double step = wavenumber * mesh.spacing;
  const double start = phase + step * (static_cast<double>(mesh.halo.ghosted().lo[axis]) + 0.5);
  const double total = mesh.sum_over_cells(
      "alpine::mode", KOKKOS_LAMBDA(int i, int j, int k, double& sum) {
        // An array indexed by `axis` would leave the registers, and crashes Intel's CPU vectoriser.
        int cell = axis == 0 ? i : j;
        if (axis == 2) cell = k;
        sum += E(i, j, k)[axis] * ::cos(start + step * cell);
      });
  return total / mesh.cell_count();
}

/// The amplitude of one Fourier mode of the field along `axis`.
inline double mode_amplitude(const Mesh& mesh, const VectorField& E, int axis, double wavenumber) {
  const double real = projection(mesh, E, axis, wavenumber, 0);
  const double imaginary = projection(mesh, E, axis, wavenumber, M_PI / 2);
  return 2 * std::hypot(real, imaginary);
}

}  // namespace alpine
