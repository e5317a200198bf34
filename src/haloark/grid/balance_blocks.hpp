#pragma once

#include <span>
#include <vector>

#include "haloark/grid/decomposition.hpp"

namespace haloark {
namespace detail {

DecompositionHandle balanced_blocks(const DecompositionImpl& decomposition,
                                    std::span<const double> costs);

}  // namespace detail

/// The same blocks on other ranks. Each rank gets a stretch of a Hilbert curve through them, in the
/// curve's order, and the costliest stretch costs as little as it can. `costs` has a finite number,
/// not negative, for each of this rank's blocks; if all are 0, the blocks count alike. Empty blocks
/// are dropped. Nothing moves: `redistribute` the fields. \collective
template <int Dim>
Decomposition<Dim> balance_blocks(const Decomposition<Dim>& grid,
                                  const std::vector<double>& costs) {
  return Decomposition<Dim>(detail::balanced_blocks(*grid.impl(), costs));
}

}  // namespace haloark
