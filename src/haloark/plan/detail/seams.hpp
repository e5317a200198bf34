#pragma once

#include <span>
#include <vector>

#include "haloark/plan/connection.hpp"
#include "haloark/plan/detail/grid.hpp"
#include "haloark/plan/detail/index_map.hpp"

namespace haloark::detail {

/// A Connection in one direction, or a mirror, over a part of a side within which nothing wraps.
struct Seam {
  int axis = 0;
  Side side = Side::lower;
  Box3 cells;  // along its own axis, all
  int to_grid = 0;
  IndexMap map{};
  Crossing crossing{};
  bool shares_points = false;
};

/// Each grid's seams, the mirrors last. Throws, naming the sides, if they cannot be joined so.
std::vector<std::vector<Seam>> seams_of(std::span<const Grid> grids,
                                        std::span<const Connection> connections,
                                        std::span<const Mirror> mirrors);

}  // namespace haloark::detail
