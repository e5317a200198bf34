// Particles drift round a ring, and a Series saves them as they go. Give it the last step:
// `04_restart 30`. Run it again with a later one, on any number of ranks, and it goes on.
#include <cstdio>
#include <string>
#include <vector>

#include <haloark/haloark.hpp>

#include "lesson.hpp"

constexpr int particles = 1024;
constexpr double stride = 1.0 / 64;

KOKKOS_INLINE_FUNCTION double place_of(int id, int step) {
  const double distance = static_cast<double>(id) / particles + step * stride;
  return distance - static_cast<int>(distance);
}

bool drift_until(int last) {
  const Exec exec;
  const auto grid = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {32}, haloark::periodic);
  haloark::Migration migration(exec, grid, {.lo = {0}, .hi = {1}});

  int step = 0;
  std::size_t n = this_rank() == 0 ? particles : 0;
  Kokkos::View<double*> x("position", n);
  Kokkos::View<int*> id("id", n);
  const auto each = [&] { return Kokkos::RangePolicy<Exec>(exec, 0, n); };

  // Records refer to these variables, so one list serves the load and every save.
  const std::vector state{haloark::value("step", step),
                          haloark::particles("ions", n, {{"position", x}, {"id", id}})};
  haloark::Series series(MPI_COMM_WORLD, "ring-output", {.keep = 2, .background = true});
  if (const haloark::Latest latest = series.latest()) {
    haloark::load(exec, MPI_COMM_WORLD, latest.path, state);
  } else {
    Kokkos::parallel_for(
        "create", each(), KOKKOS_LAMBDA(int i) {
          id(i) = i;
          x(i) = place_of(i, 0);
        });
  }
  if (this_rank() == 0) std::printf("starting at step %d\n", step);

  while (step < last) {
    Kokkos::parallel_for("drift", each(), KOKKOS_LAMBDA(int i) { x(i) += stride; });
    n = migration.run(n, x, id).count;
    if (++step % 10 == 0) series.save(exec, step, state);  // returns once the data is copied aside
    series.test();                                         // commits a save that has been written
  }
  series.finish();

  int in_place = 0;
  Kokkos::parallel_reduce(
      "check", each(),
      KOKKOS_LAMBDA(int i, int& sum) { sum += x(i) == place_of(id(i), step) ? 1 : 0; }, in_place);
  return sum_over_ranks(in_place) == particles;
}

int main(int argc, char** argv) {
  const int last = argc > 1 ? std::stoi(argv[1]) : 30;
  return run_lesson(argc, argv, [&] { return drift_until(last); });
}
