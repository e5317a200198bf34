#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include <haloark/core/box.hpp>

#include "harness.hpp"

namespace bench {

/// A periodic grid in which each rank owns a cube of 64^3 cells, cut into blocks. The cubes have
/// side 1 and are stacked along z.
struct Cubes {
  static constexpr int side = 64;

  Cubes(MPI_Comm ranks_comm, int block_side)
      : comm(ranks_comm), rank(rank_in(comm)), ranks(ranks_in(comm)), block(block_side) {}

  haloark::Index<3> cells() const { return {side, side, side * ranks}; }

  /// With x fastest.
  std::vector<haloark::Box<3>> blocks_of(int owner) const {
    std::vector<haloark::Box<3>> blocks;
    for (int z = owner * side; z < (owner + 1) * side; z += block) {
      for (int y = 0; y < side; y += block) {
        for (int x = 0; x < side; x += block) {
          blocks.push_back({{x, y, z}, {x + block, y + block, z + block}});
        }
      }
    }
    return blocks;
  }

  MPI_Comm comm;
  int rank;
  int ranks;
  int block;
};

/// A field with an array for each of this rank's blocks, and what is to be done with it. An array
/// is in device memory, with x fastest and the components slowest.
struct BlockField {
  static constexpr int components = 5;
  static constexpr int ghosts = 2;
  enum class Action : std::uint8_t { fill, accumulate, regrid };

  Cubes cubes;
  Action action;
  std::vector<double*> arrays;
};

}  // namespace bench
