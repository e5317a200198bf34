#pragma once

#include <cstdint>
#include <optional>

#include "haloark/plan/partition.hpp"
#include "haloark/plan/route.hpp"

namespace haloark {

/// Which ghosts an exchange covers.
enum class Stencil : std::uint8_t {
  full,  ///< faces, edges and corners
  faces  ///< only those that differ from the block along one axis
};

namespace detail {

/// The points around each block that an exchange fills.
struct Pattern {
  Widths widths;
  Stencil stencil = Stencil::full;
  Centring centring{};
  /// Instead of the stencil: the ghosts along this axis, across all the ghosts of earlier axes.
  std::optional<int> axis{};
};

/// Ghosts may wrap around a small periodic grid, but into no more images of it than this.
inline constexpr std::int64_t max_periodic_images = 8192;
inline constexpr std::int64_t max_ghost_width = 1 << 16;

/// The periodic images that any block can reach, counted in whole grids.
Box3 images_within(const Grid& grid, const Widths& reach);

/// Throws if the ghosts pass either limit.
void check_widths(const Grid& grid, const Widths& widths);

/// The route that gives each point which `rank` holds but does not own its owner's value.
Route fill_route(const Partition& partition, int rank, const Pattern& pattern);

/// The route that gives the points which `rank` holds in `to` their owners' values in `from`.
Route redistribution_route(const Partition& from, const Partition& to, int rank,
                           const Centring& centring);

}  // namespace detail
}  // namespace haloark
