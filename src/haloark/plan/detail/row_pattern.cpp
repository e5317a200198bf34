#include "haloark/plan/detail/row_pattern.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace haloark::detail {
namespace {

/// Visits each peer's links, in the order of their ghost rows.
template <class Visit>
void for_each_peer(std::vector<RowLink>& links, const Visit& visit) {
  std::ranges::sort(links, {},
                    [](const RowLink& link) { return std::pair(link.peer, link.ghost_row); });
  for (auto first = links.begin(); first != links.end();) {
    const auto end = std::ranges::upper_bound(first, links.end(), first->peer, {}, &RowLink::peer);
    visit(static_cast<int>(first->peer), std::span(first, end));
    first = end;
  }
}

/// Visits the holders of each node.
template <class Visit>
void for_each_node(std::span<const RowHolder> holders, const Visit& visit) {
  while (!holders.empty()) {
    std::size_t count = 1;
    while (count < holders.size() && holders[count].node == holders[0].node) ++count;
    visit(holders.first(count));
    holders = holders.subspan(count);
  }
}

/// What passes between this rank and a peer. Each sends its rows in rising order.
struct SharedRows {
  std::vector<std::int64_t> own;
  std::vector<std::int64_t> theirs;
  std::int64_t first_place = 0;
};

std::map<std::int64_t, SharedRows> shared_rows(int rank, std::span<const RowHolder> holders) {
  std::map<std::int64_t, SharedRows> by_peer;
  for_each_node(holders, [&](std::span<const RowHolder> node) {
    const auto own = std::ranges::equal_range(node, rank, {}, &RowHolder::rank);
    for (std::size_t i = 0; i < node.size(); ++i) {
      if (node[i].rank == rank) continue;
      SharedRows& rows = by_peer[node[i].rank];
      rows.theirs.push_back(node[i].row);
      if (i > 0 && node[i - 1].rank == node[i].rank) continue;
      for (const RowHolder& one : own) rows.own.push_back(one.row);
    }
  });
  for (auto& [peer, rows] : by_peer) {
    std::ranges::sort(rows.own);
    std::ranges::sort(rows.theirs);
  }
  return by_peer;
}

}  // namespace

CommPattern row_sync_pattern(int rank, std::span<const RowHolder> holders) {
  CommPattern pattern;
  if (holders.empty()) return pattern;
  std::int64_t places = 0;
  for (const RowHolder& holder : holders) {
    if (holder.rank == rank) places = std::max(places, holder.row + 1);
  }
  std::vector<CommPattern::Term> terms{{.part = {0, Selection::rows(0, places)}}};
  std::map<std::int64_t, SharedRows> by_peer = shared_rows(rank, holders);
  for (auto& [peer, rows] : by_peer) {
    const CommPattern::Part theirs{0, Selection::rows(0, std::ssize(rows.theirs)),
                                   static_cast<int>(peer)};
    terms.push_back({static_cast<int>(pattern.receives.size()), theirs});
    pattern.receives.push_back(theirs);
    pattern.sends.push_back({0, pattern.keep(std::move(rows.own)), theirs.peer});
    rows.first_place = std::exchange(places, places + std::ssize(rows.theirs));
  }

  std::vector<std::int64_t> nodes;
  std::vector<std::int64_t> sources;
  for (const auto& [node, holder, row] : holders) {
    nodes.push_back(node);
    sources.push_back(row);
    if (holder == rank) continue;
    const SharedRows& rows = by_peer[holder];
    sources.back() =
        rows.first_place + (std::ranges::lower_bound(rows.theirs, row) - rows.theirs.begin());
  }
  pattern.sums.push_back(
      {{0, pattern.keep(std::move(nodes))}, std::move(terms), pattern.keep(std::move(sources))});
  return pattern;
}

CommPattern row_owner_pattern(int rank, std::span<const RowHolder> holders) {
  std::vector<RowLink> as_owner;
  std::vector<RowLink> as_reader;
  for_each_node(holders, [&](std::span<const RowHolder> node) {
    const RowHolder& owner = node.front();
    for (const RowHolder& other : node.subspan(1)) {
      if (owner.rank == rank) as_owner.push_back({other.rank, owner.row, other.row});
      if (other.rank == rank) as_reader.push_back({owner.rank, owner.row, other.row});
    }
  });
  return row_pattern(rank, std::move(as_owner), std::move(as_reader), 0);
}

CommPattern row_pattern(int rank, std::vector<RowLink> as_owner, std::vector<RowLink> as_reader,
                        int ghost_block) {
  CommPattern pattern;
  const auto part = [&](int peer, std::span<const RowLink> links, std::int64_t RowLink::* row) {
    std::vector<std::int64_t> rows(links.size());
    std::ranges::transform(links, rows.begin(), row);
    return CommPattern::Part{row == &RowLink::ghost_row ? ghost_block : 0,
                             pattern.keep(std::move(rows)), peer};
  };
  for_each_peer(as_owner, [&](int peer, std::span<const RowLink> links) {
    const CommPattern::Part owned = part(peer, links, &RowLink::owned_row);
    if (peer == rank) {
      pattern.copies.push_back({owned, part(peer, links, &RowLink::ghost_row)});
    } else {
      pattern.sends.push_back(owned);
    }
  });
  for_each_peer(as_reader, [&](int peer, std::span<const RowLink> links) {
    if (peer != rank) pattern.receives.push_back(part(peer, links, &RowLink::ghost_row));
  });
  return pattern;
}

}  // namespace haloark::detail
