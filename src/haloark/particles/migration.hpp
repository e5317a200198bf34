#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "haloark/archive/indices.hpp"
#include "haloark/comm/transport.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/particles/domain.hpp"
#include "haloark/particles/locator.hpp"
#include "haloark/particles/migration_result.hpp"
#include "haloark/particles/roles.hpp"
#include "haloark/particles/species.hpp"

namespace haloark {
namespace detail {

class Migrator;

}  // namespace detail

/// The settings of a Migration or RankMigration.
struct MigrationOptions {
  /// Removes a particle whose position is not finite, or whose destination is no rank, instead of
  /// throwing.
  bool remove_invalid = false;
  /// Keeps the removed particles for MigrationResult::read_removed.
  bool keep_removed = false;
  TransportOptions transport{};
  /// For a Migration: how many cells a particle can be from its rank's blocks, along each axis.
  /// Then only ranks within that distance talk to each other, and only they hear of an error.
  std::optional<std::int64_t> reach{};
  /// Removes a particle in a gap of the decomposition, instead of throwing.
  bool remove_in_gaps = false;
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
/// grown. With a reach it is thrown on the rank at fault and its neighbours. Other ranks complete
/// their migration, and hold back the particles for those.
///
/// `start` returns once the ranks have agreed on the counts and the particles are on their way.
/// Until the Pending is finished, the Views' elements must be left alone and their variables must
/// live. If one has been resized or reassigned by then, `finish` throws on that rank.
class BasicMigration {
 public:
  BasicMigration(BasicMigration&&) noexcept = default;
  BasicMigration& operator=(BasicMigration&&) noexcept = default;

  /// Migrates several species, with one message a peer, and gives a result for each. \migrates
  [[nodiscard]] std::vector<MigrationResult> run(const SpeciesList& species) {
    return start(species).finish();
  }
  /// The same, up to where the particles are on their way. \migrates
  [[nodiscard]] Pending<std::vector<MigrationResult>> start(const SpeciesList& species);

  /// How the bytes travel, and why.
  const TransportChoice& transport() const;

  // For haloark's own use.
  MigrationResult run_ignoring_reach(std::size_t count, const Attributes& views);

 protected:
  BasicMigration(const Execution& exec, const DecompositionImpl& decomposition,
                 const Domain<3>& domain, const MigrationOptions& options);
  BasicMigration(const Execution& exec, MPI_Comm comm, const MigrationOptions& options);
  ~BasicMigration() = default;

  Pending<MigrationResult> begin(std::size_t count, const Indices* destinations,
                                 const Attributes& views);
  void change_domain(const Domain<3>& domain);
  std::pair<const SearchAxis*, const OwnerNode*> owner_tables() const;

 private:
  Handle<Migrator> migrator_;
};

}  // namespace detail

/// Moves particles, any distance, to the ranks that own their positions. Make it once and use it in
/// every step. See detail::BasicMigration for the contract.
///
/// The positions come first: one View with Dim floats or doubles each, as Vectors or along a second
/// index, or one View for each axis. For any other form, or for cells, see AttributeRole. Those
/// beyond a periodic or reflecting side are brought inside, and all others keep their bits.
template <int Dim>
class Migration : public detail::BasicMigration {
 public:
  /// \collective
  Migration(const Execution& exec, const Decomposition<Dim>& grid,
            const std::type_identity_t<Domain<Dim>>& domain, const MigrationOptions& options = {})
      : BasicMigration(exec, *grid.impl(), detail::padded(domain), options),
        domain_(domain),
        rank_in_gaps_(options.remove_in_gaps ? remove_particle : no_owner) {}

  using BasicMigration::run;
  using BasicMigration::start;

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

  /// Takes another box, other edges or other boundaries. It plans again only if other axes wrap
  /// around. No particle moves until the next migration. \collective
  void set_domain(const Domain<Dim>& domain) {
    change_domain(detail::padded(domain));
    domain_ = domain;
  }
  /// The one that was last given.
  const Domain<Dim>& domain() const { return domain_; }

  /// For kernels that need owners. It is not collective. On listed boxes the first call uploads all
  /// of them.
  Locator<Dim> locator() const {
    const auto [axes, blocks] = owner_tables();
    return {axes, blocks, rank_in_gaps_};
  }

 private:
  Domain<Dim> domain_;
  int rank_in_gaps_;
};

/// Moves each particle to the rank that a View of signed integers names, or removes it. That View
/// itself moves only if it is among the others too. See detail::BasicMigration for the contract.
class RankMigration : public detail::BasicMigration {
 public:
  /// \collective
  RankMigration(const Execution& exec, MPI_Comm comm, const MigrationOptions& options = {})
      : BasicMigration(exec, comm, options) {}

  using BasicMigration::run;
  using BasicMigration::start;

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
