#pragma once

// Contenders that are other libraries. A list has those that this build found and that were chosen.
#include <mpi.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cubes.hpp"
#include "halo_grid.hpp"
#include "harness.hpp"
#include "objects.hpp"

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

/// Particles in device memory. `x` and `p` have three numbers each.
struct ParticleArrays {
  double* x;
  double* p;
  double* q;
  std::int64_t* id;
};

/// A library that migrates only particles in its own container, among the blocks of the cubes.
/// Each call is finished on return.
class PeerWalk {
 public:
  virtual ~PeerWalk() = default;

  /// Replaces its particles, and puts each in its block.
  virtual void copy_from(const ParticleArrays& arrays, int count) = 0;
  /// Gives their number.
  virtual int copy_to(const ParticleArrays& arrays, int capacity) = 0;
  /// Takes new positions, in the order of `copy_to`.
  virtual void move_to(const double* x) = 0;
  /// The timed work.
  virtual void migrate() = 0;
};

void add_peer_names(std::vector<std::string>& names);
void add_peer_packers(std::vector<Contender>& contenders, const Setup& setup, const PackJob& job);
/// They work on the grid's own arrays.
void add_peer_serializers(std::vector<Contender>& contenders, const Setup& setup,
                          const HostObjects& source, const HostObjects& target);
void add_peer_exchanges(std::vector<Contender>& contenders, const Setup& setup,
                        const HaloGrid& grid);
void add_peer_block_exchanges(std::vector<Contender>& contenders, const Setup& setup,
                              const BlockField& field);
void add_peer_box_copies(std::vector<Contender>& contenders, const Setup& setup,
                         const WantedBoxes& boxes);
std::vector<std::unique_ptr<PeerMigration>> peer_migrations(const Setup& setup);
/// AMReX's, or none. A particle moves by up to `step` along each axis between migrations.
std::unique_ptr<PeerWalk> peer_walk(const Setup& setup, const Cubes& cubes, double step);

// Each of these is defined only where its library was found.

Contender cereal_serializer(const HostObjects& source, const HostObjects& target);
Contender ippl_packer(const PackJob& job);
Contender ippl_exchange(const HaloGrid& grid);
std::unique_ptr<PeerMigration> ippl_migration(MPI_Comm comm);

Contender cabana_exchange(const HaloGrid& grid);
std::unique_ptr<PeerMigration> cabana_migration(MPI_Comm comm);

Contender petsc_fill(const HaloGrid& grid);

Contender amrex_exchange(const BlockField& field);
Contender amrex_copy(const WantedBoxes& boxes);
std::unique_ptr<PeerWalk> amrex_walk(const Cubes& cubes, double step);

}  // namespace bench
