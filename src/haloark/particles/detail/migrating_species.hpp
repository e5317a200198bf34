#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "haloark/archive/basic_archive.hpp"
#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/core/detail/overlap.hpp"
#include "haloark/particles/detail/particle_layout.hpp"
#include "haloark/particles/detail/send_lists.hpp"
#include "haloark/particles/migration_result.hpp"
#include "haloark/plan/detail/backfill.hpp"

namespace haloark::detail {

struct RemovedParticles {
  Execution exec;
  BasicArchive archive;
  std::uint64_t signature = 0;  // of the ParticleLayout
};

/// The particles of a species in one message, or in several that lie end to end.
struct Stretch {
  std::byte* data = nullptr;
  std::int64_t first = 0;  // among all that are sent, or received
  std::int64_t count = 0;
};

/// One species' part in a migration. The calls come in this order, and none before `pack` changes a
/// particle.
class MigratingSpecies {
 public:
  MigratingSpecies(const Execution& exec, bool keep_removed);

  /// Checks the Views. It goes by `owners` or by `destinations`, whichever is not null.
  void take(std::size_t count, std::span<const Attribute> attributes, OwnerTables* owners,
            const ViewHandle* destinations);
  /// Throws if the search has found particles that cannot go anywhere.
  void check_findings(const ParticleLists& lists) const;
  /// `spare` rows are for particles that may be held back.
  void make_room(const ParticleLists& lists, std::int64_t arrivals, std::int64_t spare);
  /// Works out who takes which place, for these lists and arrivals or fewer. True if a fence must
  /// come before `result` and `unpack`.
  bool settle(const ParticleLists& lists, std::int64_t arrivals);
  void pack(const ParticleLists& lists, std::span<const Stretch> stretches, CopyBatch& batch);
  MigrationResult result(const ParticleLists& lists) const;
  void unpack(std::span<const Stretch> stretches, CopyBatch& batch) const;
  /// Lets go of the Views, or throws if a variable no longer has the storage that was written.
  void release();

  std::span<const Attribute> attributes() const { return attributes_; }
  const SearchedSpecies& searched() const { return searched_; }
  std::size_t particle_bytes() const { return layout_.bytes(); }
  std::uint64_t signature() const {
    return layout_.signature() + (owners_ != nullptr ? coordinates_.signature() : 0);
  }

 private:
  void relocate(const ParticleLists& lists);
  template <class Visit>
  void for_each_piece(const ParticleLists& lists, std::size_t view, const Visit& visit) const;
  std::int64_t moves() const;

  Execution exec_;
  std::shared_ptr<RemovedParticles> removed_;  // null unless they are kept
  ParticleLayout layout_;
  Coordinates coordinates_;
  Spans spans_;
  Buffer fillers_;
  Buffer report_;  // pinned

  OwnerTables* owners_ = nullptr;
  // These two last as long as the call that starts the migration.
  const ViewHandle* destinations_ = nullptr;
  std::span<const Attribute> given_;
  std::vector<Attribute> attributes_;  // each variable once
  SearchedSpecies searched_;
  /// The first Views, whose new coordinates are packed straight from the findings. If there are
  /// none, the particles are relocated in place first.
  std::size_t found_views_ = 0;
  std::int64_t leavers_ = 0;  // before any were held back
  Backfill backfill_;
  std::vector<AnyView> targets_;  // keep what the unpack writes, whatever becomes of the variables
};

}  // namespace haloark::detail
