// Owners and readers find each other at a third rank, which a hash of the id picks. So no rank sees
// more than its share of the ids.
#include "haloark/grid/index_halo.hpp"

#include <algorithm>

#include "haloark/comm/records.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/grid/courier.hpp"
#include "haloark/plan/row_route.hpp"

namespace haloark {
namespace detail {
namespace {

/// Where a rank keeps an id.
struct Mention {
  std::int64_t id = 0;
  std::int64_t rank = 0;
  std::int64_t row = 0;
};

/// The mentions of the ids that this rank brokers, by rising id.
std::vector<Mention> send_to_brokers(const Communicator& comm, std::span<const std::int64_t> ids,
                                     std::int64_t row) {
  std::vector<std::vector<Mention>> lists(comm.size());
  for (const std::int64_t id : ids)
    lists[fingerprint(0, id) % lists.size()].push_back({id, comm.rank(), row++});
  std::vector<Mention> brokered = deal(comm, lists);
  std::ranges::stable_sort(brokered, {}, &Mention::id);
  return brokered;
}

Route find_route(const Communicator& comm, std::span<const std::int64_t> owned,
                 std::span<const std::int64_t> wanted) {
  const std::vector<Mention> owners = send_to_brokers(comm, owned, 0);
  const std::vector<Mention> readers = send_to_brokers(comm, wanted, std::ssize(owned));

  std::vector<std::vector<RowLink>> for_owners(comm.size());
  std::vector<std::vector<RowLink>> for_readers(comm.size());
  comm.together([&] {
    const auto twin = std::ranges::adjacent_find(owners, {}, &Mention::id);
    if (twin != owners.end())
      fail("the id ", twin->id, " is owned by rank ", twin->rank, " and again by rank ",
           twin[1].rank);
    for (const Mention& reader : readers) {
      const auto owner = std::ranges::lower_bound(owners, reader.id, {}, &Mention::id);
      if (owner == owners.end() || owner->id != reader.id) {
        fail("rank ", reader.rank, " wants the id ", reader.id, ", which no rank owns");
      }
      for_owners[owner->rank].push_back({reader.rank, owner->row, reader.row});
      for_readers[reader.rank].push_back({owner->rank, owner->row, reader.row});
    }
  });
  std::vector<RowLink> as_owner = deal(comm, for_owners);
  return row_route(comm.rank(), std::move(as_owner), deal(comm, for_readers));
}

std::shared_ptr<Courier> index_courier(const Execution& exec, MPI_Comm parent,
                                       std::span<const std::int64_t> owned,
                                       std::span<const std::int64_t> wanted,
                                       const TransportOptions& options) {
  Route route = find_route(Communicator(parent), owned, wanted);
  return std::make_shared<Courier>(
      exec, parent, row_itinerary(std::move(route), std::ssize(owned) + std::ssize(wanted)),
      options);
}

}  // namespace
}  // namespace detail

IndexHalo::IndexHalo(const Execution& exec, MPI_Comm comm, std::span<const std::int64_t> owned,
                     std::span<const std::int64_t> wanted, const IndexHaloOptions& options)
    : BasicHalo(detail::index_courier(exec, comm, owned, wanted, options.transport)) {}

}  // namespace haloark
