#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haloark/archive/basic_archive.hpp"
#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/comm/detail/neighbor_exchange.hpp"
#include "haloark/particles/detail/particle_layout.hpp"
#include "haloark/particles/detail/send_lists.hpp"
#include "haloark/particles/migration.hpp"
#include "haloark/plan/detail/backfill.hpp"

namespace haloark::detail {

struct RemovedParticles {
  Execution exec;
  BasicArchive archive;
  std::uint64_t signature = 0;  // of the ParticleLayout
};

/// Runs migrations. No particle changes until every rank has found those that leave, learnt how
/// many arrive, and made room for them.
class Migrator final : public Operation<MigrationResult> {
 public:
  /// Collective. The first goes by positions, and the second by destinations.
  Migrator(const Execution& exec, const DecompositionImpl& decomposition, const Domain<3>& domain,
           const MigrationOptions& options);
  Migrator(const Execution& exec, MPI_Comm comm, const MigrationOptions& options);
  ~Migrator() override;

  void start(std::size_t count, const Indices* destinations, std::span<const Attribute> attributes);
  bool advance(Wait wait) override;
  MigrationResult result() const override { return result_; }

  const TransportChoice& transport() const { return exchange_.config().choice; }

 private:
  Migrator(const Execution& exec, std::optional<Geometry> geometry, MPI_Comm comm,
           const std::vector<int>& neighbours, const MigrationOptions& options);

  void find(std::size_t count, const Indices* destinations);
  void make_room();
  void list_fillers();
  StridedArray found_positions(std::size_t view) const;
  void wrap_in_place(std::int64_t first_slot, std::int64_t end_slot, CopyBatch& batch) const;
  void pack();
  void unpack();
  void check_variables_kept() const;
  const ParticleLists& lists() const { return send_lists_.lists(); }
  const Communicator& comm() const { return exchange_.comm(); }

  Execution exec_;
  std::optional<Geometry> geometry_;
  NeighborExchange exchange_;

  std::shared_ptr<RemovedParticles> removed_;  // null unless they are kept

  SendLists send_lists_;
  SparseCountExchange counts_;
  ParticleLayout layout_;
  Spans spans_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  Buffer fillers_;
  CopyBatch wrap_ = CopyBatch::fenced_by_owner();  // each search fences
  CopyBatch pack_ = CopyBatch::fenced_by_owner();
  CopyBatch unpack_ = CopyBatch::fenced_by_owner();

  bool in_flight_ = false;
  std::vector<Attribute> attributes_;
  std::size_t position_views_ = 0;
  bool positions_are_shared_ = false;  // with another of the Views
  std::span<const PeerCount> incoming_;
  Backfill backfill_;
  std::int64_t moves_ = 0;        // of particles that fill holes
  std::vector<AnyView> targets_;  // keep what the unpack writes, whatever becomes of the variables
  MigrationResult result_;
};

}  // namespace haloark::detail
