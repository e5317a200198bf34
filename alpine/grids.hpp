#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include <haloark/haloark.hpp>

#include "ranks.hpp"

// Comparing and restoring the ways in which a grid is cut among the ranks. Both are collective.
namespace alpine {

template <int Dim>
bool has_blocks(const haloark::Decomposition<Dim>& grid,
                const std::vector<haloark::Box<Dim>>& blocks) {
  return sum_over_ranks(grid.blocks() == blocks ? 0.0 : 1.0) == 0;
}

/// That of a saved field if the ranks are as many, since the order of sums depends on it.
template <int Dim>
haloark::Decomposition<Dim> grid_to_restart_on(const haloark::Reader& checkpoint,
                                               const std::string& field,
                                               const haloark::Decomposition<Dim>& uniform) {
  if (checkpoint.writers() != rank_count()) return uniform;
  const auto blocks = checkpoint.decomposition<Dim>(field).blocks[this_rank()];
  if (has_blocks(uniform, blocks)) return uniform;
  haloark::Vector<bool, Dim> periodic{};
  for (int axis = 0; axis < Dim; ++axis) periodic[axis] = uniform.is_periodic(axis);
  return haloark::Decomposition<Dim>::from_boxes(MPI_COMM_WORLD, uniform.cells(), periodic, blocks);
}

}  // namespace alpine
