#pragma once

#include <span>
#include <vector>

#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

struct CostedBox {
  Box3 box;
  double cost = 0;
};

/// Sorts disjoint boxes along a Hilbert curve through their middles.
void sort_along_curve(const Grid& grid, std::span<CostedBox> boxes);

/// Cuts the boxes, in their order, into a stretch for each rank, so that the costliest costs as
/// little as it can and none is empty while another has two. Gives the starts, and then the end.
std::vector<std::size_t> cheapest_cuts(std::span<const CostedBox> boxes, int ranks);

}  // namespace haloark::detail
