#include "peers.hpp"

namespace bench {

void add_peer_packers([[maybe_unused]] std::vector<Contender>& contenders,
                      [[maybe_unused]] const PackJob& job) {
#ifdef HALOARK_BENCH_IPPL
  contenders.push_back(ippl_packer(job));
#endif
}

void add_peer_exchanges([[maybe_unused]] std::vector<Contender>& contenders,
                        [[maybe_unused]] const HaloGrid& grid) {
#ifdef HALOARK_BENCH_IPPL
  contenders.push_back(ippl_exchange(grid));
#endif
#ifdef HALOARK_BENCH_CABANA
  contenders.push_back(cabana_exchange(grid));
#endif
#ifdef HALOARK_BENCH_PETSC
  // PETSc adds ghosts only into a second, unghosted vector, which is other work than ours.
  if (!grid.accumulates) contenders.push_back(petsc_fill(grid));
#endif
}

std::vector<std::unique_ptr<PeerMigration>> peer_migrations([[maybe_unused]] MPI_Comm comm) {
  std::vector<std::unique_ptr<PeerMigration>> migrations;
#ifdef HALOARK_BENCH_IPPL
  migrations.push_back(ippl_migration(comm));
#endif
#ifdef HALOARK_BENCH_CABANA
  migrations.push_back(cabana_migration(comm));
#endif
  return migrations;
}

}  // namespace bench
