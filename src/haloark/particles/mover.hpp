#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haloark/archive/basic_archive.hpp"
#include "haloark/comm/exchange.hpp"
#include "haloark/device/transfer.hpp"
#include "haloark/particles/dock.hpp"
#include "haloark/particles/manifest.hpp"
#include "haloark/particles/migration.hpp"
#include "haloark/particles/parcel.hpp"
#include "haloark/particles/searcher.hpp"

namespace haloark::detail {

struct RemovedParticles {
  Execution exec;
  BasicArchive archive;
  std::uint64_t signature = 0;  // of the Parcel
};

/// Runs migrations. No particle changes until every rank has found its leavers, learnt its arrivals
/// and made room for them.
class Mover final : public Operation<MigrationResult> {
 public:
  /// Collective. The first goes by positions, and the second by destinations.
  Mover(const Execution& exec, const Layout& layout, const Domain<3>& domain,
        const MigrationOptions& options);
  Mover(const Execution& exec, MPI_Comm comm, const MigrationOptions& options);
  ~Mover() override;

  void start(std::size_t count, const Indices* destinations, std::span<const Attribute> attributes);
  bool advance(Wait wait) override;
  MigrationResult result() const override { return result_; }

  const TransportChoice& transport() const { return carrier_.choice; }

 private:
  Mover(const Execution& exec, std::optional<Space> space, MPI_Comm comm,
        const MigrationOptions& options);

  std::span<const Finding> find(std::size_t count, const Indices* destinations);
  void refuse_ownerless(std::span<const Finding> findings, const Indices* destinations) const;
  void make_room(const Refill& refill, std::span<const PeerCount> incoming);
  void plan_launches(const Refill& refill, const Manifest::Lists& lists);
  void check_variables_kept() const;

  Execution exec_;
  std::optional<Space> space_;
  Communicator comm_;
  Carrier carrier_;
  bool remove_invalid_;
  std::shared_ptr<RemovedParticles> removed_;  // null unless they are kept

  Searcher searcher_;
  Manifest manifest_;
  Discovery discovery_;
  Exchange exchange_;
  Parcel parcel_;
  Spans spans_;
  // A peer has finished with a window once it has joined the next migration's agreement.
  std::map<int, Window> windows_;
  Dock departures_;
  Dock arrivals_;
  Transfer pack_{Transfer::Guard::owner_fences};  // in each search
  Transfer unpack_{Transfer::Guard::owner_fences};

  bool in_flight_ = false;
  std::vector<Attribute> attributes_;
  std::vector<AnyView> targets_;  // keep what the unpack writes, whatever becomes of the variables
  MigrationResult result_;
};

}  // namespace haloark::detail
