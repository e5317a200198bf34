#include "haloark/grid/index_halo.hpp"

#include <algorithm>
#include <map>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/grid/detail/row_lists.hpp"
#include "haloark/plan/detail/row_pattern.hpp"

namespace haloark {
namespace detail {
namespace {

/// A rank's part of an IndexHalo, however it was given.
struct RowLinks {
  std::vector<RowLink> as_owner;
  std::vector<RowLink> as_reader;
  Box<1> owned_rows;
  Box<1> ghost_rows;
  RowSet rows;
};

/// Collective. Tells the owners of each ghost's layer.
std::vector<RowLink> as_owners_see(const Communicator& comm, std::span<const RowLink> as_reader) {
  std::vector<std::vector<RowLink>> lists(comm.size());
  for (RowLink link : as_reader) {
    const std::int64_t owner = std::exchange(link.peer, comm.rank());
    lists[owner].push_back(link);
  }
  return alltoallv(comm, lists);
}

/// The row at which each layer ends.
std::vector<std::int64_t> layer_ends(const Communicator& comm, const Box<1>& ghost_rows,
                                     std::span<const std::int64_t> sizes) {
  std::vector<std::int64_t> ends;
  std::int64_t end = ghost_rows.lo[0];
  for (const std::int64_t size : sizes) {
    if (size < 0 || size > ghost_rows.hi[0] - end) break;
    ends.push_back(end += size);
  }
  if (sizes.empty() || (ends.size() == sizes.size() && end == ghost_rows.hi[0])) return ends;
  fail("the layer sizes of rank ", comm.rank(), " must add up to its ", ghost_rows.size(),
       " wanted ids");
}

RowLinks links_of_ids(const Communicator& comm, std::span<const std::int64_t> owned,
                      std::span<const std::int64_t> wanted,
                      std::span<const std::int64_t> layer_sizes) {
  RowLinks links;
  links.owned_rows.hi[0] = std::ssize(owned);
  links.ghost_rows = {{std::ssize(owned)}, {std::ssize(owned) + std::ssize(wanted)}};
  const std::vector<IdLocation> owners = send_to_brokers(comm, owned, 0);
  const std::vector<IdLocation> readers = send_to_brokers(comm, wanted, std::ssize(owned));

  std::vector<std::vector<RowLink>> for_readers(comm.size());
  std::vector<std::int64_t> ends;
  comm.run_collectively([&] {
    ends = layer_ends(comm, links.ghost_rows, layer_sizes);
    const auto twin = std::ranges::adjacent_find(owners, {}, &IdLocation::id);
    if (twin != owners.end())
      fail("the id ", twin->id, " is owned by rank ", twin->rank, " and again by rank ",
           twin[1].rank);
    for (const IdLocation& reader : readers) {
      const auto owner = std::ranges::lower_bound(owners, reader.id, {}, &IdLocation::id);
      if (owner == owners.end() || owner->id != reader.id) {
        fail("rank ", reader.rank, " wants the id ", reader.id, ", which no rank owns");
      }
      for_readers[reader.rank].push_back({owner->rank, owner->row, reader.row});
    }
  });
  links.as_reader = alltoallv(comm, for_readers);
  for (RowLink& link : links.as_reader)
    link.layer = std::ranges::upper_bound(ends, link.ghost_row) - ends.begin();
  links.as_owner = as_owners_see(comm, links.as_reader);
  return links;
}

/// Sets all but the links as an owner.
RowLinks read_lists(const Communicator& comm, std::span<const NeighborRows> neighbours) {
  RowLinks links;
  links.rows.may_be_longer = true;
  for (const auto& [peer, send, receive, layer] : neighbours) {
    if (layer < 0) fail("rank ", comm.rank(), "'s list for rank ", peer, " is in layer ", layer);
    links.owned_rows.hi[0] = std::max(links.owned_rows.hi[0], check_row_list(comm, peer, send));
    links.ghost_rows.hi[0] = std::max(links.ghost_rows.hi[0], check_row_list(comm, peer, receive));
    for (const std::int64_t row : receive) links.as_reader.push_back({peer, 0, row, layer});
  }
  std::vector<RowLink> by_row = links.as_reader;
  std::ranges::stable_sort(by_row, {}, &RowLink::ghost_row);
  if (const auto twin = std::ranges::adjacent_find(by_row, {}, &RowLink::ghost_row);
      twin != by_row.end()) {
    fail("rank ", comm.rank(), " receives its row ", twin->ghost_row, " from rank ", twin->peer,
         " and again from rank ", twin[1].peer);
  }
  for (const NeighborRows& one : neighbours) {
    for (const std::int64_t row : one.send) {
      if (std::ranges::binary_search(by_row, row, {}, &RowLink::ghost_row))
        links.rows.sent_and_received = row;
    }
  }
  return links;
}

/// Gives each link the row that is sent for it.
void match_sends(const Communicator& comm, std::span<const NeighborRows> neighbours,
                 std::span<RowLink> as_owner) {
  struct Lists {
    std::vector<std::int64_t> sent;
    std::vector<RowLink*> wanted;
  };
  std::map<std::pair<std::int64_t, std::int64_t>, Lists> by_peer_and_layer;
  for (const NeighborRows& one : neighbours) {
    std::vector<std::int64_t>& sent = by_peer_and_layer[{one.rank, one.layer}].sent;
    sent.insert(sent.end(), one.send.begin(), one.send.end());
  }
  for (RowLink& link : as_owner) by_peer_and_layer[{link.peer, link.layer}].wanted.push_back(&link);
  for (const auto& [key, lists] : by_peer_and_layer) {
    if (lists.sent.size() != lists.wanted.size()) {
      fail("rank ", comm.rank(), " sends ", lists.sent.size(), " rows to rank ", key.first,
           " in layer ", key.second, ", but that receives ", lists.wanted.size(), " from it");
    }
    for (std::size_t k = 0; k < lists.sent.size(); ++k) lists.wanted[k]->owned_row = lists.sent[k];
  }
}

std::shared_ptr<HaloExchanger> exchanger_for(const Execution& exec, const Communicator& comm,
                                             RowLinks links, const TransportOptions& options) {
  BlockSet set = blocks_of_rows({links.owned_rows, links.ghost_rows}, links.rows);
  const auto make_pattern = [links = std::make_shared<const RowLinks>(std::move(links)),
                             rank = comm.rank()](const Centring& /*centring*/,
                                                 const ExchangeOp& op) {
    const auto taking_part = [&](std::vector<RowLink> all) {
      if (op.layers)
        std::erase_if(all, [&](const RowLink& link) { return link.layer >= *op.layers; });
      return all;
    };
    CommPattern pattern =
        row_pattern(rank, taking_part(links->as_owner), taking_part(links->as_reader), 1);
    return op.flow == Flow::back ? reversed(std::move(pattern)) : pattern;
  };
  return std::make_shared<HaloExchanger>(exec, comm.handle(), std::move(set), std::nullopt,
                                         make_pattern, options);
}

std::shared_ptr<HaloExchanger> index_exchanger(const Execution& exec, MPI_Comm parent,
                                               std::span<const std::int64_t> owned,
                                               std::span<const std::int64_t> wanted,
                                               const IndexHaloOptions& options) {
  const Communicator comm(parent);
  agree_on_form(comm, ListForm::ids);
  return exchanger_for(exec, comm, links_of_ids(comm, owned, wanted, options.layer_sizes),
                       options.transport);
}

}  // namespace
}  // namespace detail

IndexHalo::IndexHalo(const Execution& exec, MPI_Comm comm, std::span<const std::int64_t> owned,
                     std::span<const std::int64_t> wanted, const IndexHaloOptions& options)
    : BasicHalo(detail::index_exchanger(exec, comm, owned, wanted, options)) {}

IndexHalo IndexHalo::from_rows(const Execution& exec, MPI_Comm comm,
                               const std::vector<NeighborRows>& neighbours,
                               const IndexHaloOptions& options) {
  const detail::Communicator ranks(comm);
  agree_on_form(ranks, detail::ListForm::rows);
  detail::RowLinks links;
  ranks.run_collectively([&] {
    if (!options.layer_sizes.empty())
      detail::fail("`layer_sizes` is for ids: give each list of rows its `layer`");
    links = detail::read_lists(ranks, neighbours);
  });
  links.as_owner = detail::as_owners_see(ranks, links.as_reader);
  ranks.run_collectively([&] { detail::match_sends(ranks, neighbours, links.as_owner); });
  return IndexHalo(detail::exchanger_for(exec, ranks, std::move(links), options.transport));
}

HaloLayers IndexHalo::first_layers(int count) {
  if (count < 0) detail::fail("cannot exchange ", count, " layers");
  return {exchanger().shared(), count};
}

}  // namespace haloark
