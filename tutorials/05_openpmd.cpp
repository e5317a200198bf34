// Writes a field as openPMD, which plotting tools read. Then each rank asks what the file holds,
// and loads one row of it, in SI units and as floats.
#include <array>
#include <cstdio>
#include <filesystem>
#include <string>

#include <haloark/formats.hpp>

#include "lesson.hpp"

constexpr int cells = 16;
constexpr double volts = 1000;  // in one of the solver's units

/// What "plate_%06T.h5" stands for.
std::string file_of(int iteration) {
  std::array<char, 32> name{};
  std::snprintf(name.data(), name.size(), "plate_%06d.h5", iteration);
  return name.data();
}

bool write_and_read() {
  // A save replaces a file, so this takes the first iteration that no rank sees.
  int iteration = 7;
  while (sum_over_ranks(std::filesystem::exists(file_of(iteration)) ? 1 : 0) > 0) ++iteration;

  const Exec exec;
  const auto grid =
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {cells, cells}, haloark::bounded);
  const haloark::Box<2> owned = grid.owned();
  const Kokkos::View<double**> phi("phi", owned.extent(0), owned.extent(1));
  Kokkos::parallel_for(
      "set", Kokkos::RangePolicy<Exec>(exec, 0, owned.size()), KOKKOS_LAMBDA(int cell) {
        const int i = cell / owned.extent(1);
        const int j = cell % owned.extent(1);
        phi(i, j) = static_cast<double>((owned.lo[0] + i) * (owned.lo[1] + j));
      });

  // The format is one more argument to the same `save`.
  const haloark::OpenPmd format{.iteration = iteration,
                                .time = 0.05 * iteration,
                                .dt = 0.05,
                                .grid_spacing = {0.01, 0.01},
                                .units = {{"phi", {.si = volts, .dimension = {2, 1, -3, -1}}}}};
  haloark::save(exec, MPI_COMM_WORLD, "plate_%06T.h5", format, haloark::field("phi", grid, phi));

  const haloark::Reader file(MPI_COMM_WORLD, file_of(iteration),
                             haloark::OpenPmd{.si_units = true});
  const haloark::RecordInfo stored = file.record(std::to_string(iteration) + "/meshes/phi");
  const std::int64_t length = stored.shape[1];
  const Kokkos::View<float**> row("row", 1, length);
  file.load(exec, haloark::field("phi", haloark::Box<2>{{3, 0}, {4, length}}, row));

  const float last = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), row)(0, length - 1);
  if (this_rank() == 0) std::printf("row 3 of %s ends at %g V\n", stored.name.c_str(), last);
  return last == 3 * (cells - 1) * volts;
}

int main(int argc, char** argv) { return run_lesson(argc, argv, write_and_read); }
