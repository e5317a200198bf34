#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "haloark/archive/indices.hpp"
#include "haloark/comm/transport.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/particles/domain.hpp"

namespace haloark {
namespace detail {

class Migrator;
struct RemovedParticles;

}  // namespace detail

/// As a destination, takes the particle out of the simulation.
inline constexpr int remove_particle = -1;

/// The settings of a Migration or RankMigration.
struct MigrationOptions {
  /// Removes a particle whose position is not finite, or whose destination is no rank, instead of
  /// throwing.
  bool remove_invalid = false;
  /// Keeps the removed particles for MigrationResult::read_removed.
  bool keep_removed = false;
  TransportOptions transport{};
};

/// The indices of the particles that have arrived, for use in kernels on the migration's instance.
class Arrivals {
 public:
  Arrivals() = default;

  /// `k` is below MigrationResult::received. They go by source rank, and then by their old index.
  HALOARK_INLINE std::size_t operator[](std::size_t k) const {
    return k < holes_ ? hole_rows_[k] : old_count_ + (k - holes_);
  }

  // For haloark's own use.
  Arrivals(const std::uint32_t* hole_rows, std::size_t holes, std::size_t old_count)
      : hole_rows_(hole_rows), holes_(holes), old_count_(old_count) {}

 private:
  const std::uint32_t* hole_rows_ = nullptr;
  std::size_t holes_ = 0;
  std::size_t old_count_ = 0;
};

/// What a migration did on this rank. `arrivals` and `read_removed` hold until the object's next
/// migration, or its end.
struct MigrationResult {
  std::size_t count = 0;  ///< particles now here
  std::size_t sent = 0;
  std::size_t received = 0;
  std::size_t removed = 0;  ///< absorbed, sent to `remove_particle`, or invalid
  std::size_t invalid = 0;
  Arrivals arrivals{};

  /// With `keep_removed`, copies the removed particles, as they were, into Views like those that
  /// were migrated. Short ones grow. It is finished on return. \ordered
  void read_removed(const Attributes& views) const;

  // For haloark's own use.
  std::shared_ptr<detail::RemovedParticles> removed_particles{};
};

namespace detail {

/// Views, or one list of Attributes.
template <class... Arguments>
concept AttributeList =
    requires(Arguments&&... arguments) { Attributes{std::forward<Arguments>(arguments)...}; };

/// What Migration and RankMigration share.
///
/// A migration is collective, and takes the first `count` particles of any Views, or of one
/// `std::vector<Attribute>`. Arrivals take the places of those that leave, and the last particles
/// fill any holes that remain; no other particle moves. The result is the same on every run and
/// back end. A View that is too short grows; see Attribute. The work is ordered on the object's
/// instance. One object may serve several species in turn.
///
/// An Error is thrown on every rank, and leaves every particle where it was, though a View may have
/// grown.
///
/// `start` returns once the ranks have agreed on the counts and the particles are on their way.
/// Until the Pending is finished, the Views' elements must be left alone and their variables must
/// live. If one has been resized or reassigned by then, `finish` throws on that rank.
class BasicMigration {
 public:
  BasicMigration(BasicMigration&&) noexcept = default;
  BasicMigration& operator=(BasicMigration&&) noexcept = default;

  /// How the bytes travel, and why.
  const TransportChoice& transport() const;

 protected:
  BasicMigration(const Execution& exec, const DecompositionImpl& decomposition,
                 const Domain<3>& domain, const MigrationOptions& options);
  BasicMigration(const Execution& exec, MPI_Comm comm, const MigrationOptions& options);
  ~BasicMigration() = default;

  Pending<MigrationResult> begin(std::size_t count, const Indices* destinations,
                                 const Attributes& views);

 private:
  Handle<Migrator> migrator_;
};

}  // namespace detail

/// Moves particles, any distance, to the ranks that own their positions. Make it once and use it in
/// every step. See detail::BasicMigration for the contract.
///
/// The positions come first: one View with Dim floats or doubles each, as Vectors or along a second
/// index, or one View for each axis. Those beyond a periodic side are wrapped, and all others keep
/// their bits.
template <int Dim>
class Migration : public detail::BasicMigration {
 public:
  /// \collective
  Migration(const Execution& exec, const Decomposition<Dim>& grid,
            const std::type_identity_t<Domain<Dim>>& domain, const MigrationOptions& options = {})
      : BasicMigration(exec, *grid.impl(), detail::padded(domain), options),
        domain_(detail::padded(domain)) {}

  /// Migrates the first `count` particles. \migrates
  template <class... List>
    requires detail::AttributeList<List...>
  [[nodiscard]] MigrationResult run(std::size_t count, List&&... views) {
    return start(count, std::forward<List>(views)...).finish();
  }

  /// The same, up to where the particles are on their way. \migrates
  template <class... List>
    requires detail::AttributeList<List...>
  [[nodiscard]] Pending<MigrationResult> start(std::size_t count, List&&... views) {
    return begin(count, nullptr, Attributes{std::forward<List>(views)...});
  }

  // For haloark's own use.
  const Domain<3>& domain() const { return domain_; }

 private:
  Domain<3> domain_;
};

/// Moves each particle to the rank that a View of signed integers names, or removes it. That View
/// itself moves only if it is among the others too. See detail::BasicMigration for the contract.
class RankMigration : public detail::BasicMigration {
 public:
  /// \collective
  RankMigration(const Execution& exec, MPI_Comm comm, const MigrationOptions& options = {})
      : BasicMigration(exec, comm, options) {}

  /// Migrates the first `count` particles. \migrates
  template <class... List>
    requires detail::AttributeList<List...>
  [[nodiscard]] MigrationResult run(std::size_t count, const Indices& destinations,
                                    List&&... views) {
    return start(count, destinations, std::forward<List>(views)...).finish();
  }

  /// The same, up to where the particles are on their way. \migrates
  template <class... List>
    requires detail::AttributeList<List...>
  [[nodiscard]] Pending<MigrationResult> start(std::size_t count, const Indices& destinations,
                                               List&&... views) {
    return begin(count, &destinations, Attributes{std::forward<List>(views)...});
  }
};

}  // namespace haloark
