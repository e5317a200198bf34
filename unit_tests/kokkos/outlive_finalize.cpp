// Objects of every kind, some in flight, outlive both runtimes. The arguments name which ends
// first, whether an exchange is left unfinished, and a checkpoint that nobody waits for.
#include <cstdio>
#include <optional>
#include <string_view>

#include <haloark/haloark.hpp>

struct Survivors {
  using Exec = Kokkos::DefaultExecutionSpace;

  haloark::Decomposition<1> grid =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {8}, haloark::periodic);
  haloark::Halo<1> halo{Exec(), grid, 1};
  haloark::Halo<1> busy_halo{Exec(), grid, 1};
  haloark::Migration<1> migration{Exec(), grid, {{0}, {1}}};
  haloark::Archive<> archive;
  haloark::BackgroundSaver saver{MPI_COMM_WORLD};
  std::optional<haloark::Record> record;
  haloark::Pending<> unfinished;
};

int main(int argc, char** argv) try {
  const std::vector<std::string_view> arguments(argv, argv + argc);
  const bool mpi_first = arguments.at(1) == "mpi";
  const bool leave_unfinished = arguments.at(2) == "unfinished";
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);

  static Survivors survivors;
  {
    const Kokkos::View<double*> field("field", survivors.halo.ghosted().size());
    Kokkos::View<double*> x("x", 4);
    survivors.halo.fill(field);
    survivors.archive.serialize(x, survivors.migration.run(4, x).count);
    survivors.record = haloark::field("field", survivors.grid, field);
    survivors.saver.save(Survivors::Exec(), arguments.at(3), *survivors.record);
    survivors.unfinished = survivors.busy_halo.start_fill(field);
    if (!leave_unfinished) survivors.unfinished.finish();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (mpi_first) MPI_Finalize();
  Kokkos::finalize();
  if (!mpi_first) MPI_Finalize();

  try {
    survivors.halo.fill();
  } catch (const haloark::Error& error) {
    std::printf("refused: %s\n", error.what());
    return 0;
  }
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
