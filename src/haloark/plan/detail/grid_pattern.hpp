#pragma once

#include <cstdint>

#include "haloark/plan/detail/planner.hpp"

namespace haloark::detail {

inline constexpr std::int64_t max_ghost_width = 1 << 16;

/// Throws if the ghosts pass that limit, or reach too many periodic images.
void check_widths(const Grid& grid, const Widths& widths);

/// The pattern that gives each point which `rank` holds but does not own its owner's value.
CommPattern fill_pattern(const Topology& topology, int rank, const GhostRegion& region);

/// The pattern that adds the same points to their owners.
CommPattern accumulate_pattern(const Topology& topology, int rank, const GhostRegion& region);

/// The pattern that combines the values of all the blocks that hold a point, ghosts aside.
CommPattern sync_pattern(const Topology& topology, int rank, const Centring& centring);

/// The pattern that gives each point which `rank` holds, those beyond walls aside, the value that
/// was `cells` before it along the axis, or zero. It is for one grid, without gaps or connections.
CommPattern shift_pattern(const Topology& topology, int rank, const GhostRegion& region, int axis,
                          std::int64_t cells);

/// Of a box of points within the grid, those that a shift has no value for.
Box3 left_empty(const Grid& grid, const Box3& points, const Centring& centring, int axis,
                std::int64_t cells);

/// The pattern that gives the points which `rank` holds in `to` their owners' values in `from`. The
/// blocks of `to` may overlap, and lie anywhere within `bounds`.
CommPattern copy_pattern(const Partition& from, const Partition& to, const Box3& bounds, int rank,
                         const Centring& centring);

}  // namespace haloark::detail
