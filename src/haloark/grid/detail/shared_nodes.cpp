#include "haloark/grid/shared_nodes.hpp"

#include <algorithm>
#include <map>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/grid/detail/row_lists.hpp"
#include "haloark/plan/detail/row_pattern.hpp"

namespace haloark {
namespace detail {
namespace {

using ListsByPeer = std::map<int, std::vector<std::int64_t>>;

std::vector<RowHolder> holders_of_ids(const Communicator& comm, std::span<const std::int64_t> ids) {
  const std::vector<IdLocation> all = send_to_brokers(comm, ids, 0);
  std::vector<std::vector<RowHolder>> lists(comm.size());
  for (auto first = all.begin(), end = first; first != all.end(); first = end) {
    end =
        std::find_if(first, all.end(), [&](const IdLocation& one) { return one.id != first->id; });
    for (auto told = first; end - first > 1 && told != end; ++told) {
      if (told != first && told[-1].rank == told->rank) continue;
      for (const IdLocation& holder : std::span(first, end))
        lists[told->rank].push_back({told->row, holder.rank, holder.row});
    }
  }
  std::vector<RowHolder> holders = alltoallv(comm, lists);
  std::ranges::sort(holders);
  return holders;
}

/// Gives the end of the rows.
std::int64_t read_node_lists(const Communicator& comm, std::span<const NeighborNodes> neighbours,
                             ListsByPeer& lists) {
  std::int64_t end = 0;
  for (const auto& [peer, rows] : neighbours) {
    end = std::max(end, check_row_list(comm, peer, rows));
    if (!rows.empty()) lists[peer].insert(lists[peer].end(), rows.begin(), rows.end());
  }
  for (auto [peer, rows] : lists) {
    constexpr const char* advice = "; where a rank holds a node twice, give ids";
    if (peer == comm.rank()) fail("rank ", peer, " has a list for itself", advice);
    std::ranges::sort(rows);
    if (const auto twin = std::ranges::adjacent_find(rows); twin != rows.end())
      fail("rank ", comm.rank(), "'s list for rank ", peer, " has the row ", *twin, " twice",
           advice);
  }
  return end;
}

/// Collective. Gives the list that each peer has for this rank, with `value` in place of each row.
template <class Value>
ListsByPeer swap_lists(const Communicator& comm, const ListsByPeer& lists, const Value& value) {
  std::vector<std::vector<std::array<std::int64_t, 2>>> outgoing(comm.size());
  for (const auto& [peer, rows] : lists) {
    for (const std::int64_t row : rows) outgoing[peer].push_back({comm.rank(), value(row)});
  }
  ListsByPeer theirs;
  for (const auto& [peer, one] : alltoallv(comm, outgoing))
    theirs[static_cast<int>(peer)].push_back(one);
  return theirs;
}

std::vector<RowHolder> holders_of_lists(const Communicator& comm, const ListsByPeer& lists) {
  ListsByPeer theirs = swap_lists(comm, lists, std::identity());
  std::vector<RowHolder> holders;
  comm.run_collectively([&] {
    for (const auto& [peer, rows] : lists) {
      const std::vector<std::int64_t>& their_rows = theirs[peer];
      if (rows.size() != their_rows.size()) {
        fail("rank ", comm.rank(), " lists ", rows.size(), " nodes that it shares with rank ", peer,
             ", but that lists ", their_rows.size());
      }
      for (std::size_t k = 0; k < rows.size(); ++k)
        holders.insert(holders.end(),
                       {{rows[k], comm.rank(), rows[k]}, {rows[k], peer, their_rows[k]}});
    }
  });
  std::ranges::sort(holders);
  holders.erase(std::unique(holders.begin(), holders.end()), holders.end());
  return holders;
}

/// Collective. All the holders of a node must know of the same ones, or their results would differ.
void check_holders(const Communicator& comm, const ListsByPeer& lists,
                   std::span<const RowHolder> holders) {
  const auto holders_of = [&](std::int64_t row) {
    return std::ranges::equal_range(holders, row, {}, &RowHolder::node);
  };
  const auto print_of = [&](std::int64_t row) {
    std::uint64_t print = 0;
    for (const RowHolder& holder : holders_of(row))
      print = fingerprint(print, holder.rank, holder.row);
    return static_cast<std::int64_t>(print);
  };
  ListsByPeer prints = swap_lists(comm, lists, print_of);
  comm.run_collectively([&] {
    for (const auto& [peer, rows] : lists) {
      const auto [row, print] = std::ranges::mismatch(rows, prints[peer], {}, print_of);
      if (row == rows.end()) continue;
      std::string known;
      for (const RowHolder& holder : holders_of(*row))
        known += concat(known.empty() ? "" : ", ", "row ", holder.row, " of rank ", holder.rank);
      fail("ranks ", comm.rank(), " and ", peer, " disagree about who holds node number ",
           row - rows.begin(), " of their lists: for rank ", comm.rank(), " it is ", known,
           ". Every two ranks that hold a node must list it, in the same place");
    }
  });
}

std::shared_ptr<HaloExchanger> sharing_exchanger(const Execution& exec, const Communicator& comm,
                                                 std::vector<RowHolder> holders, BlockSet set,
                                                 const TransportOptions& options) {
  const auto make_pattern =
      [holders = std::make_shared<const std::vector<RowHolder>>(std::move(holders)),
       rank = comm.rank()](const Centring& /*centring*/, const ExchangeOp& op) {
        return op.syncs() ? row_sync_pattern(rank, *holders) : row_owner_pattern(rank, *holders);
      };
  return std::make_shared<HaloExchanger>(
      exec, comm.handle(), std::move(set), std::nullopt, make_pattern, options,
      HaloExchanger::Usual{{Label::sync, Combine::add, Flow::shared}, {}});
}

}  // namespace
}  // namespace detail

SharedNodes::SharedNodes(const Execution& exec, MPI_Comm comm, std::span<const std::int64_t> ids,
                         const SharedNodesOptions& options) {
  const detail::Communicator ranks(comm);
  agree_on_form(ranks, detail::ListForm::ids);
  exchanger_ = detail::sharing_exchanger(exec, ranks, detail::holders_of_ids(ranks, ids),
                                         detail::blocks_of_rows({{{0}, {std::ssize(ids)}}}, {}),
                                         options.transport);
}

SharedNodes SharedNodes::from_rows(const Execution& exec, MPI_Comm comm,
                                   const std::vector<NeighborNodes>& neighbours,
                                   const SharedNodesOptions& options) {
  const detail::Communicator ranks(comm);
  agree_on_form(ranks, detail::ListForm::rows);
  detail::ListsByPeer lists;
  std::int64_t rows = 0;
  ranks.run_collectively([&] { rows = detail::read_node_lists(ranks, neighbours, lists); });
  std::vector<detail::RowHolder> holders = detail::holders_of_lists(ranks, lists);
  detail::check_holders(ranks, lists, holders);
  return SharedNodes(detail::sharing_exchanger(
      exec, ranks, std::move(holders),
      detail::blocks_of_rows({{{0}, {rows}}}, {.may_be_longer = true}), options.transport));
}

const TransportChoice& SharedNodes::transport() const { return exchanger_->transport(); }

}  // namespace haloark
