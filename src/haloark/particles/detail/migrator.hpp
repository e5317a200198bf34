#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haloark/archive/basic_archive.hpp"
#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/comm/detail/neighbor_exchange.hpp"
#include "haloark/particles/detail/classifier.hpp"
#include "haloark/particles/detail/particle_layout.hpp"
#include "haloark/particles/detail/send_lists.hpp"
#include "haloark/particles/migration.hpp"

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
           std::span<const int> neighbours, const MigrationOptions& options);

  std::span<const Destination> find(std::size_t count, const Indices* destinations);
  void refuse_ownerless(std::span<const Destination> listed, const Indices* destinations) const;
  void make_room(const Backfill& backfill);
  void pack();
  void unpack();
  void transfer(Direction direction, std::span<ArchiveCore> archives,
                std::span<const PeerCount> peers, const Row* rows, CopyBatch& batch) const;
  void check_variables_kept() const;
  const Communicator& comm() const { return exchange_.comm(); }

  Execution exec_;
  std::optional<Geometry> geometry_;
  NeighborExchange exchange_;
  bool remove_invalid_;
  std::shared_ptr<RemovedParticles> removed_;  // null unless they are kept

  Classifier classifier_;
  SendLists send_lists_;
  SparseCountExchange counts_;
  ParticleLayout layout_;
  Spans spans_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  CopyBatch pack_ = CopyBatch::fenced_by_owner();  // each search fences
  CopyBatch unpack_ = CopyBatch::fenced_by_owner();

  bool in_flight_ = false;
  std::vector<Attribute> attributes_;
  std::span<const PeerCount> incoming_;
  std::int64_t moves_ = 0;        // of particles that fill holes
  std::vector<AnyView> targets_;  // keep what the unpack writes, whatever becomes of the variables
  MigrationResult result_;
};

}  // namespace haloark::detail
