#pragma once

#include <cstdint>
#include <optional>

#include "haloark/plan/detail/comm_pattern.hpp"
#include "haloark/plan/detail/partition.hpp"
#include "haloark/plan/stencil.hpp"

namespace haloark::detail {

/// The points around each block that an exchange fills.
struct GhostRegion {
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

/// The pattern that gives each point which `rank` holds but does not own its owner's value.
CommPattern fill_pattern(const Partition& partition, int rank, const GhostRegion& region);

/// The pattern that gives each point which `rank` holds, those beyond walls aside, the value that
/// was `cells` before it along the axis, or zero. A field is its own source, so the rank's own
/// parts are sends and receives too.
CommPattern shift_pattern(const Partition& partition, int rank, const GhostRegion& region, int axis,
                          std::int64_t cells);

/// Of a box of points, those that a shift has no value for.
Box3 left_empty(const Grid& grid, const Box3& points, const Centring& centring, int axis,
                std::int64_t cells);

/// The pattern that gives the points which `rank` holds in `to` their owners' values in `from`.
CommPattern redistribution_pattern(const Partition& from, const Partition& to, int rank,
                                   const Centring& centring);

}  // namespace haloark::detail
