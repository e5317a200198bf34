#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "clock.hpp"
#include "mesh.hpp"

namespace alpine {

/// Minus the seven-point Laplacian, times the squared spacing.
KOKKOS_INLINE_FUNCTION double stencil(const ScalarField& f, int i, int j, int k) {
  return 6 * f(i, j, k) - f(i - 1, j, k) - f(i + 1, j, k) - f(i, j - 1, k) - f(i, j + 1, k) -
         f(i, j, k - 1) - f(i, j, k + 1);
}

/// Solves -laplacian(phi) = rho - mean(rho) by conjugate gradients.
class Poisson {
 public:
  static constexpr double tolerance = 1e-10;  // of the residual's norm over the source's

  Poisson(Mesh& mesh, Clock& clock)
      : mesh_(mesh),
        clock_(clock),
        residual_(mesh.make_field<ScalarField>("residual")),
        direction_(mesh.make_field<ScalarField>("search direction")),
        product_(mesh.make_field<ScalarField>("stencil product")) {}

  /// Collective. Starts from the owned cells of `phi`, and leaves its ghosts filled.
  void solve(const ScalarField& rho, double mean_rho, const ScalarField& phi) {
    const ScalarField r = residual_;
    const ScalarField p = direction_;
    const ScalarField q = product_;
    const double h2 = mesh_.spacing * mesh_.spacing;

    const double source = mesh_.sum_over_cells(
        "alpine::source", KOKKOS_LAMBDA(int i, int j, int k, double& sum) {
          r(i, j, k) = h2 * (rho(i, j, k) - mean_rho);
          sum += r(i, j, k) * r(i, j, k);
        });
    fill(phi);
    double rr = mesh_.sum_over_cells(
        "alpine::residual", KOKKOS_LAMBDA(int i, int j, int k, double& sum) {
          p(i, j, k) = r(i, j, k) -= stencil(phi, i, j, k);
          sum += r(i, j, k) * r(i, j, k);
        });

    // About 4 iterations for each cell along an axis are usual.
    const std::int64_t limit = 1000 + 100 * mesh_.grid.cells()[0];
    for (std::int64_t iteration = 0; !(rr <= tolerance * tolerance * source); ++iteration) {
      if (iteration == limit) throw Refusal("the Poisson solver does not converge");
      fill(p);
      const double pq = mesh_.sum_over_cells(
          "alpine::stencil", KOKKOS_LAMBDA(int i, int j, int k, double& sum) {
            q(i, j, k) = stencil(p, i, j, k);
            sum += p(i, j, k) * q(i, j, k);
          });
      const double length = rr / pq;
      const double next_rr = mesh_.sum_over_cells(
          "alpine::descend", KOKKOS_LAMBDA(int i, int j, int k, double& sum) {
            phi(i, j, k) += length * p(i, j, k);
            r(i, j, k) -= length * q(i, j, k);
            sum += r(i, j, k) * r(i, j, k);
          });
      const double kept = next_rr / rr;
      mesh_.for_each_cell(
          "alpine::turn",
          KOKKOS_LAMBDA(int i, int j, int k) { p(i, j, k) = r(i, j, k) + kept * p(i, j, k); });
      rr = next_rr;
    }
    fill(phi);
  }

 private:
  void fill(const ScalarField& field) {
    clock_.end_and_meet("solve");
    mesh_.halo.fill(field);
    clock_.end("fill");
  }

  Mesh& mesh_;
  Clock& clock_;
  ScalarField residual_;
  ScalarField direction_;
  ScalarField product_;
};

}  // namespace alpine
