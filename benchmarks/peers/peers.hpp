#pragma once

// Contenders that are other libraries. A list has those that this build found, and may be empty.
#include <mpi.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "halo_grid.hpp"
#include "harness.hpp"

namespace bench {

struct Particles;

/// Serialize `count` particles of `source`, the first or those that `indices` names, and
/// deserialize them into `target`.
struct PackJob {
  const Particles& source;
  const Particles& target;
  const int* indices;
  int count;
};

/// A library that migrates only particles in its own container, between two ranks that halve the
/// periodic box [0, 2) x [0, 1)^2.
class PeerMigration {
 public:
  virtual ~PeerMigration() = default;

  virtual std::string name() const = 0;
  virtual void copy_from(const Particles& particles, int count) = 0;
  /// Gives their number.
  virtual int copy_to(const Particles& particles) = 0;
  /// Moves the particles that `is_chosen` picks by 1 along x.
  virtual void push(std::uint64_t round, unsigned percent) = 0;
  /// The timed work.
  virtual void migrate() = 0;
};

void add_peer_packers(std::vector<Contender>& contenders, const PackJob& job);
/// They work on the grid's own arrays.
void add_peer_exchanges(std::vector<Contender>& contenders, const HaloGrid& grid);
std::vector<std::unique_ptr<PeerMigration>> peer_migrations(MPI_Comm comm);

// Each of these is defined only where its library was found.

Contender ippl_packer(const PackJob& job);
Contender ippl_exchange(const HaloGrid& grid);
std::unique_ptr<PeerMigration> ippl_migration(MPI_Comm comm);

Contender cabana_exchange(const HaloGrid& grid);
std::unique_ptr<PeerMigration> cabana_migration(MPI_Comm comm);

Contender petsc_fill(const HaloGrid& grid);

}  // namespace bench
