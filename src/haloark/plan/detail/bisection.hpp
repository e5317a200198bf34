#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

struct WeightedCell {
  Index3 cell;
  double weight = 0;
};

/// Turns this rank's sums into all ranks' sums, with the same bits on each.
using SumOverRanks = std::function<void(std::span<double>)>;

inline constexpr std::int64_t max_bisected_cells = 1 << 24;  // along one axis

/// Orthogonal recursive bisection: a box for each rank, all of about the same weight. `cells` are
/// this rank's, and only their sums over planes are shared. Throws if the boxes cannot be that
/// wide.
std::vector<Box3> bisect(const Grid& grid, int ranks, std::int64_t least_width,
                         std::span<const WeightedCell> cells, const SumOverRanks& sum_over_ranks);

}  // namespace haloark::detail
