#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haloark/comm/detail/neighbor_agreement.hpp"
#include "haloark/comm/detail/neighbor_exchange.hpp"
#include "haloark/particles/detail/migrating_species.hpp"
#include "haloark/particles/migration.hpp"

namespace haloark::detail {

/// A Species that owns nothing.
struct SpeciesArgument {
  std::size_t count = 0;
  std::span<const Attribute> views;
  const Indices* destinations = nullptr;
};

/// Runs migrations. No particle changes until the ranks have found those that leave, learnt how
/// many arrive, and made room for them.
class Migrator final : public Operation<MigrationResult> {
 public:
  /// Collective. Without `owners` it goes by destinations.
  Migrator(const Execution& exec, MPI_Comm comm, std::unique_ptr<OwnerTables> owners,
           const MigrationOptions& options);
  ~Migrator() override;

  /// Collective.
  void set_domain(const Domain<3>& domain);
  std::pair<const SearchAxis*, const OwnerNode*> owner_tables();

  void start(std::span<const SpeciesArgument> species, bool keeps_to_reach = true);
  bool advance(Wait wait) override;
  /// Of the first species.
  MigrationResult result() const override { return results_.front(); }
  const std::vector<MigrationResult>& results() const { return results_; }

  const TransportChoice& transport() const { return exchange_.config().choice; }

 private:
  struct ViewOfSpecies {
    std::size_t species;
    const ViewHandle* view;
    StridedArray array;
  };

  void find(std::span<const SpeciesArgument> species, bool within_reach);
  void check_species_apart();
  std::uint64_t signature() const;
  void agree_with_all(std::optional<std::string> failure, const StallWarning& warning);
  void agree_with_neighbours(std::optional<std::string> failure, const StallWarning& warning);
  void make_room(bool may_hold_back);
  std::int64_t most_held_back(std::size_t species) const;
  void hold_back(std::span<const int> ranks);
  void prepare_messages();
  void send();
  std::span<const SearchedSpecies> searched();
  std::size_t section_bytes(std::size_t species, std::int64_t count) const;
  std::span<const Stretch> stretches_of(std::size_t species, Direction direction);
  const Communicator& comm() const { return exchange_.comm(); }

  Execution exec_;
  bool keep_removed_;
  std::unique_ptr<OwnerTables> owners_;
  NeighborExchange exchange_;
  SendLists send_lists_;
  SparseCountExchange counts_;
  NeighborAgreement agreement_;
  CopyBatch pack_ = CopyBatch::fenced_by_owner();  // each search fences
  CopyBatch unpack_ = CopyBatch::fenced_by_owner();

  bool in_flight_ = false;
  std::deque<MigratingSpecies> species_;  // the first `species_count_` take part
  std::size_t species_count_ = 0;
  CountTable incoming_;
  std::vector<MigrationResult> results_;

  // Kept so that a warm migration allocates nothing.
  std::vector<SearchedSpecies> searched_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::vector<Stretch> stretches_;
  std::vector<ViewOfSpecies> all_views_;
  Spans spans_;
};

}  // namespace haloark::detail
