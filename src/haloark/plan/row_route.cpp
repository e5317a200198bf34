#include "haloark/plan/row_route.hpp"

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

Route row_route(int rank, std::vector<RowLink> as_owner, std::vector<RowLink> as_reader) {
  Route route;
  for_each_peer(as_owner, [&](int peer, std::span<const RowLink> links) {
    const Spot owned = add_rows(route, links, &RowLink::owned_row);
    if (peer == rank) {
      route.copies.push_back({owned, add_rows(route, links, &RowLink::ghost_row)});
    } else {
      route.sends.push_back({peer, {owned}});
    }
  });
  for_each_peer(as_reader, [&](int peer, std::span<const RowLink> links) {
    if (peer != rank)
      route.receives.push_back({peer, {add_rows(route, links, &RowLink::ghost_row)}});
  });
  return route;
}

}  // namespace haloark::detail
