#include "haloark/plan/detail/row_pattern.hpp"

#include <algorithm>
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

}  // namespace

CommPattern row_pattern(int rank, std::vector<RowLink> as_owner, std::vector<RowLink> as_reader) {
  CommPattern pattern;
  const auto part = [&](int peer, std::span<const RowLink> links, std::int64_t RowLink::* row) {
    std::vector<std::int64_t> rows(links.size());
    std::ranges::transform(links, rows.begin(), row);
    return CommPattern::Part{0, pattern.keep(std::move(rows)), peer};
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
