#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <haloark/haloark.hpp>

#include "cases.hpp"
#include "failure.hpp"
#include "peers/peers.hpp"

namespace bench {

bool run(int argc, char** argv, bool speak) {
  std::vector<std::string> contenders{"floor",  "haloark", "unfused",   "subarrays",
                                      "mpi-io", "binsort", "one-by-one"};
  add_peer_names(contenders);
  const std::optional<Options> options = parse_options(argc, argv, contenders, speak);
  if (!options) return true;

  int no_flags = 1;
  const Kokkos::ScopeGuard kokkos(no_flags, argv);
  if (Kokkos::DefaultHostExecutionSpace().concurrency() == 1) pin_to_core();
  const haloark::TransportChoice transport = haloark::Archive<>().transport();
  if (speak) std::fprintf(stderr, "transport: %s\n", transport.text().c_str());

  std::vector<Case> cases;
  add_pack_cases(cases);
  add_objects_case(cases);
  add_halo_cases(cases);
  add_migration_cases(cases);
  add_walk_cases(cases);
  add_cell_walk_cases(cases);
  add_halves_cases(cases);
  add_sort_cases(cases);
  add_solo_walk_case(cases);
  add_ghost_particle_cases(cases);
  add_balance_case(cases);
  add_scatter_cases(cases);
  add_block_cases(cases);
  add_level_cases(cases);
  add_many_block_cases(cases, *options);
  add_file_cases(cases, *options);
#ifdef HALOARK_BENCH_HDF5
  add_series_cases(cases, *options);
#endif
  add_planning_cases(cases);
  add_checkpoint_planning_cases(cases, *options);
  return run_cases(cases, *options);
}

}  // namespace bench

int main(int argc, char** argv) {
  // Kokkos and background saves have threads of their own, which make no MPI call.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  bool right = false;
  {
    const bench::FailureReport report(MPI_COMM_WORLD);
    try {
      right = bench::run(argc, argv, bench::rank_in(MPI_COMM_WORLD) == 0);
    } catch (const std::exception& error) {
      report.tell(error.what());
    }
  }
  MPI_Finalize();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
