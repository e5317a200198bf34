#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include "mesh.hpp"

// The ways in which the cube is cut among the ranks. All are collective.
namespace alpine {

inline Grid uniform_grid(std::int64_t cells) {
  return Grid::uniform(MPI_COMM_WORLD, haloark::Index<3>::filled(cells), haloark::periodic);
}

inline bool has_blocks(const Grid& grid, const std::vector<haloark::Box<3>>& blocks) {
  return sum_over_ranks(grid.blocks() == blocks ? 0.0 : 1.0) == 0;
}

/// The writers' own if the ranks are as many, since the order of sums depends on it.
inline Grid grid_to_restart_on(const haloark::Reader& checkpoint, std::int64_t cells) {
  Grid uniform = uniform_grid(cells);
  if (checkpoint.writers() != rank_count()) return uniform;
  const auto blocks = checkpoint.decomposition<3>("potential").blocks[this_rank()];
  if (has_blocks(uniform, blocks)) return uniform;
  return Grid::from_boxes(MPI_COMM_WORLD, uniform.cells(), haloark::periodic, blocks);
}

}  // namespace alpine
