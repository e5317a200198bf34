// A blob drifts across a periodic square, and a level with cells half as wide follows it. The
// coarse level takes the fine one's fluxes and averages, so no mass is lost between them.
#include <cmath>
#include <cstdio>
#include <utility>
#include <vector>

#include <haloark/haloark.hpp>

#include "lesson.hpp"

using haloark::Axis;
using haloark::Centring;
using Grid = haloark::Decomposition<2>;
using Blocks = Kokkos::View<double***>;  // by block, x and y

constexpr int cells = 32;  // along the coarse level
constexpr int side = 8;    // of a block, on both levels
constexpr int steps = 200;
constexpr double speed = 0.2;  // in coarse cells a step, along both axes

haloark::Field field(const Blocks& values, const Centring& centring = {}) {
  return {values, {.axes = {Axis::block, Axis::x, Axis::y}, .centring = centring}};
}

/// Calls `kernel(block, i, j)` for the first `ni` by `nj` points of each of the Views' blocks.
template <class Kernel>
void for_each(const Blocks& values, int ni, int nj, const Kernel& kernel) {
  Kokkos::parallel_for(
      "two levels", values.extent(0) * ni * nj,
      KOKKOS_LAMBDA(int n) { kernel(n / nj / ni, n / nj % ni, n % nj); });
}

/// The blocks whose middles are within `radius` coarse cells of the blob, shared among the ranks.
Grid blocks_near_blob(int ratio, int step, double radius) {
  const auto offset = [&](int corner) {
    return std::remainder((corner + 0.5 * side) / ratio - cells / 2.0 - speed * step, cells);
  };
  std::vector<haloark::Box<2>> boxes;
  for (int i = 0; i < cells * ratio && this_rank() == 0; i += side) {
    for (int j = 0; j < cells * ratio; j += side) {
      if (std::hypot(offset(i), offset(j)) < radius)
        boxes.push_back({{i, j}, {i + side, j + side}});
    }
  }
  const Grid grid = Grid::from_boxes(MPI_COMM_WORLD, {cells * ratio, cells * ratio},
                                     haloark::periodic, boxes, {.gaps = true});
  return balance_blocks(grid, std::vector(boxes.size(), 1.0));
}

/// Densities and fluxes on a decomposition whose blocks have n by n cells.
struct Level {
  Level(const Grid& blocks, int n, int ghosts)
      : grid(blocks),
        u("u", blocks.blocks().size(), n + 2 * ghosts, n + 2 * ghosts),
        fx("fx", u.extent(0), n + 1, n),
        fy("fy", u.extent(0), n, n + 1) {}

  std::vector<haloark::Field> fluxes() const {
    return {field(fx, Centring::face(0)), field(fy, Centring::face(1))};
  }

  Grid grid;
  Blocks u;
  Blocks fx;
  Blocks fy;
};

/// Each fine block with its ghosts, in coarse cells. These boxes overlap, and cross the periodic
/// sides.
std::vector<haloark::Box<2>> boxes_beneath(const Grid& fine) {
  std::vector<haloark::Box<2>> boxes = fine.blocks();
  for (haloark::Box<2>& box : boxes) box = box.grown(1).coarsened(2);
  return boxes;
}

/// All that a regrid replaces.
struct Refinement {
  Refinement(const Grid& coarse, const Grid& blocks)
      : fine(blocks, side, 1),
        averages(blocks.coarsened(2), side / 2, 0),
        beneath("beneath", fine.u.extent(0), side / 2 + 2, side / 2 + 2),
        halo(Exec(), blocks, 1),
        up(Exec(), coarse, boxes_beneath(blocks)),
        down(Exec(), averages.grid, coarse) {}

  Level fine;
  Level averages;
  Blocks beneath;
  haloark::Halo<2> halo;
  haloark::BoxCopy<2> up;
  haloark::BoxCopy<2> down;
};

/// Gives the fine ghosts, and perhaps the fine cells too, the values of the coarse cells beneath.
void interpolate(const Level& coarse, Refinement& refined, bool cells_too) {
  const Blocks u = refined.fine.u;
  const Blocks beneath = refined.beneath;
  refined.up.copy(field(coarse.u), field(beneath));
  for_each(
      u, side + 2, side + 2, KOKKOS_LAMBDA(int b, int i, int j) {
        if (cells_too || i % (side + 1) == 0 || j % (side + 1) == 0)
          u(b, i, j) = beneath(b, (i + 1) / 2, (j + 1) / 2);
      });
}

void find_upwind_fluxes(const Blocks& u, const Blocks& fx, const Blocks& fy) {
  for_each(
      u, side + 1, side, KOKKOS_LAMBDA(int b, int across, int along) {
        fx(b, across, along) = speed * u(b, across, along + 1);
        fy(b, along, across) = speed * u(b, along + 1, across);
      });
}

void update(const Blocks& u, const Blocks& fx, const Blocks& fy, int ratio) {
  for_each(
      u, side, side, KOKKOS_LAMBDA(int b, int i, int j) {
        u(b, i + 1, j + 1) +=
            ratio * (fx(b, i, j) - fx(b, i + 1, j) + fy(b, i, j) - fy(b, i, j + 1));
      });
}

void average_faces(const Blocks& fx, const Blocks& fy, const Blocks& mean_x, const Blocks& mean_y) {
  for_each(
      fx, side / 2 + 1, side / 2, KOKKOS_LAMBDA(int b, int across, int along) {
        mean_x(b, across, along) =
            (fx(b, 2 * across, 2 * along) + fx(b, 2 * across, 2 * along + 1)) / 2;
        mean_y(b, along, across) =
            (fy(b, 2 * along, 2 * across) + fy(b, 2 * along + 1, 2 * across)) / 2;
      });
}

void average_cells(const Blocks& u, const Blocks& mean) {
  for_each(
      u, side / 2, side / 2, KOKKOS_LAMBDA(int b, int i, int j) {
        mean(b, i, j) = (u(b, 2 * i + 1, 2 * j + 1) + u(b, 2 * i + 2, 2 * j + 1) +
                         u(b, 2 * i + 1, 2 * j + 2) + u(b, 2 * i + 2, 2 * j + 2)) /
                        4;
      });
}

void take_step(const Level& coarse, haloark::Halo<2>& halo, Refinement& refined) {
  const Level& fine = refined.fine;
  const Level& averages = refined.averages;
  halo.fill(field(coarse.u));
  interpolate(coarse, refined, false);
  refined.halo.fill(field(fine.u));  // which leaves the ghosts over gaps as they were interpolated

  find_upwind_fluxes(coarse.u, coarse.fx, coarse.fy);
  find_upwind_fluxes(fine.u, fine.fx, fine.fy);
  average_faces(fine.fx, fine.fy, averages.fx, averages.fy);
  refined.down.copy(averages.fluxes(), coarse.fluxes());

  update(coarse.u, coarse.fx, coarse.fy, 1);
  update(fine.u, fine.fx, fine.fy, 2);
  average_cells(fine.u, averages.u);
  refined.down.copy(field(averages.u), field(coarse.u));
}

void place_blob(const Level& coarse) {
  const auto u = Kokkos::create_mirror_view(coarse.u);
  for (int b = 0; const haloark::Box<2>& box : coarse.grid.blocks()) {
    for (int n = 0; n < side * side; ++n) {
      const auto offset = [&](int axis, int i) {
        return static_cast<double>(box.lo[axis] + i) - cells / 2.0;
      };
      u(b, 1 + n / side, 1 + n % side) =
          std::exp(-std::pow(std::hypot(offset(0, n / side), offset(1, n % side)) / 4, 2));
    }
    ++b;
  }
  Kokkos::deep_copy(coarse.u, u);
}

double mass_in(const Blocks& u) {
  double mass = 0;
  Kokkos::parallel_reduce(
      "mass", u.extent(0) * side * side,
      KOKKOS_LAMBDA(int n, double& sum) {
        sum += u(n / side / side, 1 + n / side % side, 1 + n % side);
      },
      mass);
  return sum_over_ranks(mass);
}

bool solve() {
  const Level coarse(blocks_near_blob(1, 0, cells), side, 1);
  haloark::Halo halo(Exec(), coarse.grid, 1);
  place_blob(coarse);
  const double mass = mass_in(coarse.u);

  Refinement refined(coarse.grid, blocks_near_blob(2, 0, 0));
  for (int step = 0; step < steps; ++step) {
    if (step % 10 == 0) {
      Refinement next(coarse.grid, blocks_near_blob(2, step, 8));
      interpolate(coarse, next, true);
      haloark::BoxCopy(Exec(), refined.fine.grid, next.fine.grid)
          .copy(field(refined.fine.u), field(next.fine.u));
      refined = std::move(next);
    }
    take_step(coarse, halo, refined);
  }

  const double error = std::abs(mass_in(coarse.u) / mass - 1);
  if (this_rank() == 0) std::printf("change of mass after %d steps: %.1e\n", steps, error);
  return error < 1e-14;
}

int main(int argc, char** argv) { return run_lesson(argc, argv, solve); }
