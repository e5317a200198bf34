// The heat equation on a plate that is periodic in x and held at 0 beyond its walls in y. The
// interior is updated while the ghosts travel. A sine mode decays by a known factor in each step.
#include <cmath>
#include <cstdio>
#include <utility>

#include <haloark/haloark.hpp>

#include "lesson.hpp"

using Plate = Kokkos::View<double**>;

constexpr int cells = 96;
constexpr int steps = 200;
constexpr double diffusion = 0.2;
constexpr double kx = 2 * M_PI / cells;
constexpr double ky = M_PI / (cells + 1);

auto over(const Exec& exec, const haloark::Box<2>& box) {
  return Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>(exec, {box.lo[0], box.lo[1]},
                                                      {box.hi[0], box.hi[1]});
}

void diffuse(const Exec& exec, const haloark::Box<2>& box, const Plate& u, const Plate& next) {
  if (box.empty()) return;
  Kokkos::parallel_for(
      "diffuse", over(exec, box), KOKKOS_LAMBDA(int i, int j) {
        next(i, j) = u(i, j) + diffusion * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) -
                                            4 * u(i, j));
      });
}

KOKKOS_INLINE_FUNCTION double mode(const haloark::Index<2>& cell) {
  return ::sin(kx * static_cast<double>(cell[0])) * ::sin(ky * static_cast<double>(cell[1] + 1));
}

bool solve() {
  const Exec exec;
  const auto grid =
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {cells, cells}, {true, false});
  haloark::Halo halo(exec, grid, 1, {.stencil = haloark::Stencil::faces});

  // Ghosts beyond a wall are left alone, so they keep the 0 that they start with.
  const haloark::Index<2> origin = halo.ghosted().lo;
  const haloark::Box<2> owned = halo.owned();
  Plate u("u", halo.ghosted().extent(0), halo.ghosted().extent(1));
  Plate next("next", u.extent(0), u.extent(1));
  Kokkos::parallel_for(
      "start", over(exec, owned),
      KOKKOS_LAMBDA(int i, int j) { u(i, j) = mode(origin + haloark::Index<2>{i, j}); });

  for (int step = 0; step < steps; ++step) {
    auto ghosts = halo.start_fill(u);
    diffuse(exec, halo.interior(), u, next);
    ghosts.finish();
    for (const haloark::Box<2>& box : halo.rim()) diffuse(exec, box, u, next);
    std::swap(u, next);
  }

  const double decay = std::pow(1 - diffusion * (4 - 2 * std::cos(kx) - 2 * std::cos(ky)), steps);
  double squares = 0;
  Kokkos::parallel_reduce(
      "check", over(exec, owned),
      KOKKOS_LAMBDA(int i, int j, double& sum) {
        const double error = u(i, j) - decay * mode(origin + haloark::Index<2>{i, j});
        sum += error * error;
      },
      squares);
  const double error = std::sqrt(sum_over_ranks(squares));
  if (this_rank() == 0) std::printf("error after %d steps: %.1e\n", steps, error);
  return error < 1e-10;
}

int main(int argc, char** argv) { return run_lesson(argc, argv, solve); }
