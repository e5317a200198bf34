#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "haloark/core/box.hpp"

namespace haloark::detail {

/// Some points of one of this rank's blocks, as global indices. Ghosts across a periodic side keep
/// their unwrapped indices.
struct Spot {
  int block = 0;
  Box3 box;
};

/// One rank's part in an exchange. Both ends of a message list its spots in the same order.
struct Route {
  struct Peer {
    int rank = 0;
    std::vector<Spot> spots;
  };
  struct Copy {
    Spot from;
    Spot to;
  };

  /// Part of a spot that was received, or with `own` for a peer, of one of this rank's blocks.
  struct Term {
    static constexpr int own = -1;

    int peer = own;  // an index into `receives`
    int spot = 0;    // among that peer's
    Spot part;
  };
  /// Points that all take the same terms, in this order.
  struct Sum {
    Spot target;
    std::vector<Term> terms;
  };

  std::vector<Peer> sends;     // by rising rank
  std::vector<Peer> receives;  // by rising rank
  std::vector<Copy> copies;    // where the rank is its own neighbour

  /// Only on the way back to the owners, where `receives` and `copies` overlap: the same moves,
  /// gathered by disjoint targets. So one kernel adds them, in a fixed order and without atomics.
  std::vector<Sum> sums;

  /// If not empty, a spot's box is instead a range of this list, on axis 0. The entries are rows of
  /// the field, or for a received term, rows of its message.
  std::vector<std::int64_t> rows;
};

/// Appends a row for each item to the route's list, and gives the spot that names them.
template <class Items, class RowOf>
Spot add_rows(Route& route, const Items& items, const RowOf& row_of) {
  const std::int64_t first = std::ssize(route.rows);
  for (const auto& item : items) route.rows.push_back(std::invoke(row_of, item));
  return {0, {{first, 0, 0}, {std::ssize(route.rows), 1, 1}}};
}

/// The route that carries the same spots back to their owners, with its sums.
Route way_back(Route route);

}  // namespace haloark::detail
