#pragma once

#include "wakefield/window.hpp"

// A Yee grid. Within cell (i, j), Ez and the charge lie at the lower corner, Ex and By half a cell
// along x, Ey and Bx half a cell along y, and Bz in the middle. A current lies with its E.
namespace alpine::wakefield {

using VectorField = Kokkos::View<Vec3**>;

inline constexpr int electrons_per_cell = 4;

/// Electrons are counted in whole multiples of this, so that no order of adding changes a sum. A
/// run then gives the same bits on any ranks and threads.
inline constexpr double counting_unit = 0x1p-50;

/// The charge density of that many units at a point.
KOKKOS_INLINE_FUNCTION double charge_of(std::int64_t units) {
  return -static_cast<double>(units) * (counting_unit / electrons_per_cell);
}

struct Fields {
  /// Collective.
  explicit Fields(const Mesh& mesh)
      : E(mesh.make_field<VectorField>("electric field")),
        B(mesh.make_field<VectorField>("magnetic field")),
        flux(mesh.make_field<decltype(flux)>("current")),
        electrons(mesh.make_field<decltype(electrons)>("charge density")) {}

  /// Of the electrons and the background together.
  KOKKOS_INLINE_FUNCTION double rho(int i, int j) const { return 1 + charge_of(electrons(i, j)); }

  VectorField E;
  VectorField B;
  /// The electrons that have crossed a cell's sides in the last step, and their velocity along z.
  Kokkos::View<haloark::Vector<std::int64_t, 3>**> flux;
  Kokkos::View<std::int64_t**> electrons;
};

inline void launch_pulse(const Mesh& mesh, const Laser& laser, const Fields& fields) {
  mesh.for_each_cell(
      "wakefield::pulse", KOKKOS_LAMBDA(int i, int j) {
        const double x = (i + mesh.origin[0]) * mesh.dx;
        const double y = (j + mesh.origin[1]) * mesh.dy;
        const double here = laser.potential(x, y);
        fields.E(i, j)[2] =
            (laser.potential(x + mesh.dt / 2, y) - laser.potential(x - mesh.dt / 2, y)) / mesh.dt;
        fields.B(i, j)[0] = (laser.potential(x, y + mesh.dy) - here) / mesh.dy;
        fields.B(i, j)[1] = (here - laser.potential(x + mesh.dx, y)) / mesh.dx;
      });
}

/// Takes B half a step on.
inline void faraday(const Mesh& mesh, const Fields& fields) {
  const double along = mesh.dt / 2 / mesh.dx;
  const double across = mesh.dt / 2 / mesh.dy;
  mesh.for_each_cell(
      "wakefield::faraday", KOKKOS_LAMBDA(int i, int j) {
        const Vec3 by_x = along * (fields.E(i + 1, j) - fields.E(i, j));
        const Vec3 by_y = across * (fields.E(i, j + 1) - fields.E(i, j));
        fields.B(i, j) -= Vec3{by_y[2], -by_x[2], by_x[1] - by_y[0]};
      });
}

/// Takes E a whole step on.
inline void ampere(const Mesh& mesh, const Fields& fields) {
  const double along = mesh.dt / mesh.dx;
  const double across = mesh.dt / mesh.dy;
  mesh.for_each_cell(
      "wakefield::ampere", KOKKOS_LAMBDA(int i, int j) {
        const Vec3 by_x = along * (fields.B(i, j) - fields.B(i - 1, j));
        const Vec3 by_y = across * (fields.B(i, j) - fields.B(i, j - 1));
        const auto& flux = fields.flux(i, j);
        fields.E(i, j) +=
            Vec3{by_y[2] - mesh.dx * charge_of(flux[0]), -by_x[2] - mesh.dy * charge_of(flux[1]),
                 by_x[1] - by_y[0] - mesh.dt * charge_of(flux[2])};
      });
}

/// Collective.
inline double field_energy(const Mesh& mesh, const Fields& fields) {
  double squares = 0;
  mesh.reduce_cells(
      "wakefield::energy",
      KOKKOS_LAMBDA(int i, int j, double& sum) {
        sum += dot(fields.E(i, j), fields.E(i, j)) + dot(fields.B(i, j), fields.B(i, j));
      },
      Kokkos::Sum<double>(squares));
  return sum_over_ranks(squares) * mesh.dx * mesh.dy / 2;
}

/// Collective. Both sides of Gauss's law start at 0, so their difference is its drift. Charge
/// crosses the open sides, so the cells next to those are left out.
inline double gauss_error(const Mesh& mesh, const Fields& fields, std::int64_t nx) {
  constexpr int margin = 4;
  double largest = 0;
  mesh.reduce_cells(
      "wakefield::gauss",
      KOKKOS_LAMBDA(int i, int j, double& most) {
        if (i + mesh.origin[0] < margin || i + mesh.origin[0] >= nx - margin) return;
        const double divergence = (fields.E(i, j)[0] - fields.E(i - 1, j)[0]) / mesh.dx +
                                  (fields.E(i, j)[1] - fields.E(i, j - 1)[1]) / mesh.dy;
        most = ::fmax(most, ::fabs(divergence - fields.rho(i, j)));
      },
      Kokkos::Max<double>(largest));
  return max_over_ranks(::fmax(largest, 0.0));
}

/// The fields in the middle of each cell.
struct CentredFields {
  VectorField E;
  VectorField B;
  Kokkos::View<double**> rho;
};

/// Collective.
inline CentredFields centred(const Mesh& mesh, const Fields& fields) {
  const CentredFields middle{mesh.make_field<VectorField>("E"), mesh.make_field<VectorField>("B"),
                             mesh.make_field<Kokkos::View<double**>>("rho")};
  mesh.for_each_cell(
      "wakefield::centre", KOKKOS_LAMBDA(int i, int j) {
        const VectorField& E = fields.E;
        const VectorField& B = fields.B;
        middle.E(i, j) = {(E(i, j)[0] + E(i, j + 1)[0]) / 2, (E(i, j)[1] + E(i + 1, j)[1]) / 2,
                          (E(i, j)[2] + E(i + 1, j)[2] + E(i, j + 1)[2] + E(i + 1, j + 1)[2]) / 4};
        middle.B(i, j) = {(B(i, j)[0] + B(i + 1, j)[0]) / 2, (B(i, j)[1] + B(i, j + 1)[1]) / 2,
                          B(i, j)[2]};
        middle.rho(i, j) = (fields.rho(i, j) + fields.rho(i + 1, j) + fields.rho(i, j + 1) +
                            fields.rho(i + 1, j + 1)) /
                           4;
      });
  return middle;
}

}  // namespace alpine::wakefield
