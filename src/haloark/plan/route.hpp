#pragma once

#include <span>
#include <vector>

#include "haloark/core/box.hpp"
#include "haloark/plan/partition.hpp"

namespace haloark::detail {

/// Ghost layers below and above a block, along each axis.
struct Widths {
  Index3 lower{};
  Index3 upper{};
};

constexpr Box3 grown(const Box3& box, const Widths& widths) {
  return {box.lo - widths.lower, box.hi + widths.upper};
}

/// One rank's part in an exchange, as global indices. Ghosts that lie across a periodic side keep
/// their unwrapped indices. Both ends of a message list its boxes in the same order.
struct Route {
  struct Peer {
    int rank = 0;
    std::vector<Box3> boxes;
  };
  struct Copy {
    Box3 from;
    Box3 to;
  };

  std::vector<Peer> sends;     // by rising rank
  std::vector<Peer> receives;  // by rising rank
  std::vector<Copy> copies;    // where the rank is its own neighbour
};

/// Ghosts may wrap around a small periodic grid, but into no more images of it than this.
inline constexpr std::int64_t max_periodic_images = 8192;

/// The route that fills the ghosts of `rank`'s block: faces, edges and corners.
Route fill_route(const Partition& partition, int rank, const Widths& widths);

/// The route that carries the same boxes back to where they came from.
Route reversed(Route route);

/// Gives each box a wave, counted from 0, so that no two boxes of one wave overlap.
std::vector<int> disjoint_waves(std::span<const Box3> boxes);

}  // namespace haloark::detail
