// Owners and readers find each other at a third rank, which a hash of the id picks. So no rank sees
// more than its share of the ids.
#include "haloark/grid/index_halo.hpp"

#include <algorithm>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/plan/detail/row_pattern.hpp"

namespace haloark {
namespace detail {
namespace {

/// Where a rank keeps an id.
struct IdLocation {
  std::int64_t id = 0;
  std::int64_t rank = 0;
  std::int64_t row = 0;
};

/// Sends each id to the rank that its hash picks, and gives those that come here, by rising id.
std::vector<IdLocation> send_to_brokers(const Communicator& comm, std::span<const std::int64_t> ids,
                                        std::int64_t row) {
  std::vector<std::vector<IdLocation>> lists(comm.size());
  for (const std::int64_t id : ids)
    lists[fingerprint(0, id) % lists.size()].push_back({id, comm.rank(), row++});
  std::vector<IdLocation> brokered = alltoallv(comm, lists);
  std::ranges::stable_sort(brokered, {}, &IdLocation::id);
  return brokered;
}

CommPattern find_pattern(const Communicator& comm, std::span<const std::int64_t> owned,
                         std::span<const std::int64_t> wanted) {
  const std::vector<IdLocation> owners = send_to_brokers(comm, owned, 0);
  const std::vector<IdLocation> readers = send_to_brokers(comm, wanted, std::ssize(owned));

  std::vector<std::vector<RowLink>> for_owners(comm.size());
  std::vector<std::vector<RowLink>> for_readers(comm.size());
  comm.run_collectively([&] {
    const auto twin = std::ranges::adjacent_find(owners, {}, &IdLocation::id);
    if (twin != owners.end())
      fail("the id ", twin->id, " is owned by rank ", twin->rank, " and again by rank ",
           twin[1].rank);
    for (const IdLocation& reader : readers) {
      const auto owner = std::ranges::lower_bound(owners, reader.id, {}, &IdLocation::id);
      if (owner == owners.end() || owner->id != reader.id) {
        fail("rank ", reader.rank, " wants the id ", reader.id, ", which no rank owns");
      }
      for_owners[owner->rank].push_back({reader.rank, owner->row, reader.row});
      for_readers[reader.rank].push_back({owner->rank, owner->row, reader.row});
    }
  });
  std::vector<RowLink> as_owner = alltoallv(comm, for_owners);
  return row_pattern(comm.rank(), std::move(as_owner), alltoallv(comm, for_readers));
}

std::shared_ptr<HaloExchanger> index_exchanger(const Execution& exec, MPI_Comm parent,
                                               std::span<const std::int64_t> owned,
                                               std::span<const std::int64_t> wanted,
                                               const TransportOptions& options) {
  CommPattern pattern = find_pattern(Communicator(parent), owned, wanted);
  return std::make_shared<HaloExchanger>(exec, parent, std::move(pattern),
                                         std::ssize(owned) + std::ssize(wanted), options);
}

}  // namespace
}  // namespace detail

IndexHalo::IndexHalo(const Execution& exec, MPI_Comm comm, std::span<const std::int64_t> owned,
                     std::span<const std::int64_t> wanted, const IndexHaloOptions& options)
    : BasicHalo(detail::index_exchanger(exec, comm, owned, wanted, options.transport)) {}

}  // namespace haloark
