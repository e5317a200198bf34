#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <haloark/haloark.hpp>

#include "cases.hpp"

namespace bench {

bool run(int argc, char** argv, bool speak) {
  const std::optional<Options> options = parse_options(argc, argv, speak);
  if (!options) return true;

  int no_flags = 1;
  const Kokkos::ScopeGuard kokkos(no_flags, argv);
  if (Kokkos::DefaultHostExecutionSpace().concurrency() == 1) pin_to_core();
  const haloark::TransportChoice transport = haloark::Archive<>().transport();
  if (speak) std::fprintf(stderr, "transport: %s\n", transport.text().c_str());

  std::vector<Case> cases;
  add_pack_cases(cases);
  add_halo_cases(cases);
  add_migration_cases(cases);
  add_file_cases(cases, *options);
  add_planning_cases(cases);
  return run_cases(cases, *options);
}

}  // namespace bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  bool right = false;
  try {
    right = bench::run(argc, argv, rank == 0);
  } catch (const std::exception& error) {
    if (rank == 0) std::fprintf(stderr, "haloark-bench: %s\n", error.what());
  }
  MPI_Finalize();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
