#pragma once

#include <cstddef>

#include "wakefield/fields.hpp"

namespace alpine::wakefield {

/// This rank's are the first `count` of each View. Cells count from the window's tail.
struct Electrons {
  std::size_t count = 0;
  Kokkos::View<Cell*> cell{"cells", 0};
  Kokkos::View<Vec2*> fraction{"fractions", 0};
  Kokkos::View<Vec3*> momentum{"momenta", 0};  // half a step behind

  Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>> all() const {
    return {Exec(), 0, count};
  }
};

/// Fills these cells with cold plasma, which moves with the laser's potential.
inline void add_plasma(const Mesh& mesh, const haloark::Box<2>& cells, const Laser& laser,
                       Electrons& all) {
  const std::size_t first = all.count;
  const auto added = static_cast<std::int64_t>(electrons_per_cell) * cells.size();
  all.count += added;
  const auto make_room = [&](auto& view) {
    if (view.extent(0) < all.count) Kokkos::resize(view, all.count + all.count / 8);
  };
  make_room(all.cell);
  make_room(all.fraction);
  make_room(all.momentum);
  const Electrons electrons = all;
  Kokkos::parallel_for(
      "wakefield::plasma",
      Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(Exec(), 0, added),
      KOKKOS_LAMBDA(std::int64_t k) {
        const std::int64_t number = k / electrons_per_cell;
        const Cell cell{static_cast<int>(cells.lo[0] + number / cells.extent(1)),
                        static_cast<int>(cells.lo[1] + number % cells.extent(1))};
        const Vec2 fraction{k % 4 < 2 ? 0.25 : 0.75, k % 2 == 0 ? 0.25 : 0.75};
        electrons.cell(first + k) = cell;
        electrons.fraction(first + k) = fraction;
        electrons.momentum(first + k) = {
            0, 0,
            laser.potential((cell[0] + fraction[0]) * mesh.dx + mesh.dt / 2,
                            (cell[1] + fraction[1]) * mesh.dy)};
      });
}

/// One component of a field, linear between its points. `at` counts from that of cell `cell`.
KOKKOS_INLINE_FUNCTION double interpolated(const VectorField& field, int component, Cell cell,
                                           Vec2 at) {
  for (int axis = 0; axis < 2; ++axis) {
    const int before = at[axis] < 0 ? 1 : 0;
    cell[axis] -= before;
    at[axis] += before;
  }
  const int i = cell[0];
  const int j = cell[1];
  return (1 - at[0]) * ((1 - at[1]) * field(i, j)[component] + at[1] * field(i, j + 1)[component]) +
         at[0] *
             ((1 - at[1]) * field(i + 1, j)[component] + at[1] * field(i + 1, j + 1)[component]);
}

KOKKOS_INLINE_FUNCTION Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

KOKKOS_INLINE_FUNCTION double gamma_of(const Vec3& momentum) {
  return ::sqrt(1 + dot(momentum, momentum));
}

/// Boris's step.
KOKKOS_INLINE_FUNCTION Vec3 kicked(const Fields& fields, const Cell& cell, const Vec2& at,
                                   Vec3 momentum, double dt) {
  const Vec2 x_shifted{at[0] - 0.5, at[1]};
  const Vec2 y_shifted{at[0], at[1] - 0.5};
  const Vec3 E{interpolated(fields.E, 0, cell, x_shifted),
               interpolated(fields.E, 1, cell, y_shifted), interpolated(fields.E, 2, cell, at)};
  const Vec3 B{interpolated(fields.B, 0, cell, y_shifted),
               interpolated(fields.B, 1, cell, x_shifted),
               interpolated(fields.B, 2, cell, {at[0] - 0.5, at[1] - 0.5})};
  momentum -= dt / 2 * E;
  const Vec3 turn = -dt / 2 / gamma_of(momentum) * B;
  momentum += 2 / (1 + dot(turn, turn)) * cross(momentum + cross(momentum, turn), turn);
  return momentum - dt / 2 * E;
}

KOKKOS_INLINE_FUNCTION void count_in(std::int64_t& sum, double electrons) {
  const auto units = static_cast<std::int64_t>(electrons / counting_unit);
  if (units != 0) Kokkos::atomic_add(&sum, units);
}

/// Calls `add(i, j, weight)` for the corners of a cell.
template <class Add>
KOKKOS_INLINE_FUNCTION void share_among_corners(const Cell& cell, const Vec2& at, const Add& add) {
  add(cell[0], cell[1], (1 - at[0]) * (1 - at[1]));
  add(cell[0], cell[1] + 1, (1 - at[0]) * at[1]);
  add(cell[0] + 1, cell[1], at[0] * (1 - at[1]));
  add(cell[0] + 1, cell[1] + 1, at[0] * at[1]);
}

/// The flux of a straight path within one cell, which is just what its charge changes by.
KOKKOS_INLINE_FUNCTION void deposit_path(const Fields& fields, const Cell& cell, const Vec2& from,
                                         const Vec2& to, double along_z) {
  const Vec2 step = to - from;
  const Vec2 middle = (from + to) / 2;
  count_in(fields.flux(cell[0], cell[1])[0], step[0] * (1 - middle[1]));
  count_in(fields.flux(cell[0], cell[1] + 1)[0], step[0] * middle[1]);
  count_in(fields.flux(cell[0], cell[1])[1], step[1] * (1 - middle[0]));
  count_in(fields.flux(cell[0] + 1, cell[1])[1], step[1] * middle[0]);
  share_among_corners(cell, middle, [&](int i, int j, double weight) {
    count_in(fields.flux(i, j)[2], along_z * weight);
  });
}

/// Moves the electrons one step, and deposits their flux. A path that leaves its cell is cut in two
/// at the side, as in Umeda's zigzag scheme.
inline void push(const Mesh& mesh, const Fields& fields, const Electrons& electrons) {
  Kokkos::deep_copy(Exec(), fields.flux, haloark::Vector<std::int64_t, 3>{});
  const Vec2 cells_per_speed{mesh.dt / mesh.dx, mesh.dt / mesh.dy};
  Kokkos::parallel_for(
      "wakefield::push", electrons.all(), KOKKOS_LAMBDA(std::size_t p) {
        const Cell cell = electrons.cell(p) - mesh.origin;
        const Vec2 start = electrons.fraction(p);
        const Vec3 momentum = electrons.momentum(p) =
            kicked(fields, cell, start, electrons.momentum(p), mesh.dt);
        const Vec3 velocity = momentum / gamma_of(momentum);
        const Vec2 end = start + cells_per_speed * Vec2{velocity[0], velocity[1]};

        Cell crossed{};
        Vec2 relay = (start + end) / 2;
        for (int axis = 0; axis < 2; ++axis) {
          if (end[axis] >= 0 && end[axis] < 1) continue;
          crossed[axis] = end[axis] < 0 ? -1 : 1;
          relay[axis] = end[axis] < 0 ? 0 : 1;
        }
        const Vec2 corner{static_cast<double>(crossed[0]), static_cast<double>(crossed[1])};
        electrons.cell(p) += crossed;
        electrons.fraction(p) = end - corner;
        if (crossed == Cell{}) return deposit_path(fields, cell, start, end, velocity[2]);
        deposit_path(fields, cell, start, relay, velocity[2] / 2);
        deposit_path(fields, cell + crossed, relay - corner, end - corner, velocity[2] / 2);
      });
}

inline void deposit_charge(const Mesh& mesh, const Fields& fields, const Electrons& electrons) {
  Kokkos::deep_copy(Exec(), fields.electrons, 0);
  Kokkos::parallel_for(
      "wakefield::charge", electrons.all(), KOKKOS_LAMBDA(std::size_t p) {
        share_among_corners(
            electrons.cell(p) - mesh.origin, electrons.fraction(p),
            [&](int i, int j, double weight) { count_in(fields.electrons(i, j), weight); });
      });
}

/// The window has moved on by a cell.
inline void fall_back(const Electrons& electrons) {
  Kokkos::parallel_for(
      "wakefield::fall_back", electrons.all(),
      KOKKOS_LAMBDA(std::size_t p) { --electrons.cell(p)[0]; });
}

/// Collective. `tail` is where the window starts.
inline Kokkos::View<Vec2*> positions_of(const Mesh& mesh, const Electrons& electrons, double tail) {
  const auto positions = allocate<Kokkos::View<Vec2*>>("positions", electrons.count);
  Kokkos::parallel_for(
      "wakefield::positions", electrons.all(), KOKKOS_LAMBDA(std::size_t p) {
        positions(p) = {tail + (electrons.cell(p)[0] + electrons.fraction(p)[0]) * mesh.dx,
                        (electrons.cell(p)[1] + electrons.fraction(p)[1]) * mesh.dy};
      });
  return positions;
}

}  // namespace alpine::wakefield
