#include "peers.hpp"

namespace bench {

void add_peer_names([[maybe_unused]] std::vector<std::string>& names) {
#ifdef HALOARK_BENCH_IPPL
  names.emplace_back("ippl");
#endif
#ifdef HALOARK_BENCH_CABANA
  names.emplace_back("cabana");
#endif
#ifdef HALOARK_BENCH_PETSC
  names.emplace_back("petsc");
#endif
#ifdef HALOARK_BENCH_AMREX
  names.emplace_back("amrex");
#endif
#ifdef HALOARK_BENCH_CEREAL
  names.emplace_back("cereal");
#endif
}

void add_peer_packers([[maybe_unused]] std::vector<Contender>& contenders,
                      [[maybe_unused]] const Setup& setup, [[maybe_unused]] const PackJob& job) {
#ifdef HALOARK_BENCH_IPPL
  if (setup.wants("ippl")) contenders.push_back(ippl_packer(job));
#endif
}

void add_peer_serializers([[maybe_unused]] std::vector<Contender>& contenders,
                          [[maybe_unused]] const Setup& setup,
                          [[maybe_unused]] const HostObjects& source,
                          [[maybe_unused]] const HostObjects& target) {
#ifdef HALOARK_BENCH_CEREAL
  if (setup.wants("cereal")) contenders.push_back(cereal_serializer(source, target));
#endif
}

void add_peer_exchanges([[maybe_unused]] std::vector<Contender>& contenders,
                        [[maybe_unused]] const Setup& setup,
                        [[maybe_unused]] const HaloGrid& grid) {
#ifdef HALOARK_BENCH_IPPL
  if (setup.wants("ippl")) contenders.push_back(ippl_exchange(grid));
#endif
#ifdef HALOARK_BENCH_CABANA
  if (setup.wants("cabana")) contenders.push_back(cabana_exchange(grid));
#endif
#ifdef HALOARK_BENCH_PETSC
  // PETSc adds ghosts only into a second, unghosted vector, which is other work than ours.
  if (setup.wants("petsc") && !grid.accumulates) contenders.push_back(petsc_fill(grid));
#endif
}

std::vector<std::unique_ptr<PeerMigration>> peer_migrations([[maybe_unused]] const Setup& setup) {
  std::vector<std::unique_ptr<PeerMigration>> migrations;
#ifdef HALOARK_BENCH_IPPL
  if (setup.wants("ippl")) migrations.push_back(ippl_migration(setup.comm));
#endif
#ifdef HALOARK_BENCH_CABANA
  if (setup.wants("cabana")) migrations.push_back(cabana_migration(setup.comm));
#endif
  return migrations;
}

void add_peer_block_exchanges([[maybe_unused]] std::vector<Contender>& contenders,
                              [[maybe_unused]] const Setup& setup,
                              [[maybe_unused]] const BlockField& field) {
#ifdef HALOARK_BENCH_AMREX
  if (setup.wants("amrex")) contenders.push_back(amrex_exchange(field));
#endif
}

void add_peer_box_copies([[maybe_unused]] std::vector<Contender>& contenders,
                         [[maybe_unused]] const Setup& setup,
                         [[maybe_unused]] const WantedBoxes& boxes) {
#ifdef HALOARK_BENCH_AMREX
  if (setup.wants("amrex")) contenders.push_back(amrex_copy(boxes));
#endif
}

std::unique_ptr<PeerWalk> peer_walk([[maybe_unused]] const Setup& setup,
                                    [[maybe_unused]] const Cubes& cubes,
                                    [[maybe_unused]] double step) {
#ifdef HALOARK_BENCH_AMREX
  if (setup.wants("amrex")) return amrex_walk(cubes, step);
#endif
  return nullptr;
}

}  // namespace bench
