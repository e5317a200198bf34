#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/discovery.hpp"
#include "haloark/comm/exchange.hpp"
#include "haloark/device/transfer.hpp"
#include "haloark/particles/locator.hpp"
#include "haloark/particles/migration.hpp"
#include "haloark/particles/parcel.hpp"
#include "haloark/plan/refill.hpp"

namespace haloark::detail {

/// Runs migrations. Nothing of the user's changes until every rank has found its leavers, learnt
/// its arrivals and made room for them.
class Mover {
 public:
  /// Collective.
  Mover(const Execution& exec, const Layout& layout, const Domain<3>& domain,
        const TransportOptions& options);
  Mover(const Mover&) = delete;
  Mover& operator=(const Mover&) = delete;
  ~Mover();

  MigrationResult run(std::size_t count, std::span<const Attribute> attributes);

  const TransportChoice& transport() const { return carrier_.choice; }

 private:
  /// Lists of particle indices, which kernels read.
  struct Lists {
    std::int64_t* sent;  // by destination
    std::int64_t* arrivals;
    std::int64_t* fill_to;
    std::int64_t* fill_from;
  };

  void check(std::size_t count, std::span<const Attribute> attributes) const;
  void count_departures(std::span<const Leaver> leavers);
  PeerCount& departures_to(int rank);
  void make_room(const Refill& refill, std::span<const Attribute> attributes);
  Lists write_lists(const Refill& refill, std::span<const Leaver> leavers);
  void exchange(const Refill& refill, const Lists& lists, std::span<const Attribute> attributes,
                std::span<const PeerCount> incoming);

  Execution exec_;
  Communicator comm_;
  Carrier carrier_;
  Locator locator_;
  Discovery discovery_;
  Exchange exchange_;
  Parcel parcel_;

  std::vector<PeerCount> outgoing_;  // by rising rank
  std::vector<std::int64_t> holes_;
  std::vector<Slice> sends_;
  std::vector<Slice> receives_;
  Buffer host_lists_;
  Buffer device_lists_;
  Buffer send_buffer_;
  Buffer receive_buffer_;
  Transfer pack_;
  Transfer unpack_;
};

}  // namespace haloark::detail
