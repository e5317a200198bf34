#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include <haloark/core/box.hpp>

#include "harness.hpp"

namespace bench {

/// A periodic grid in which each rank owns a cube of 64^3 cells, cut into blocks. The cubes have
/// side 1 and are stacked along z. If they are terraced, each column of blocks is lifted along z,
/// so that no rank's cells form a box.
struct Cubes {
  static constexpr int side = 64;

  Cubes(MPI_Comm ranks_comm, int block_side, bool in_terraces = false)
      : comm(ranks_comm),
        rank(rank_in(comm)),
        ranks(ranks_in(comm)),
        block(block_side),
        terraced(in_terraces) {}

  haloark::Index<3> cells() const { return {side, side, side * ranks}; }

  /// With x fastest.
  std::vector<haloark::Box<3>> blocks_of(int owner) const {
    std::vector<haloark::Box<3>> blocks;
    for (int z = owner * side; z < (owner + 1) * side; z += block) {
      for (int y = 0; y < side; y += block) {
        for (int x = 0; x < side; x += block) {
          const int lifted =
              (z + (terraced ? (x / block + y / block) / 2 * block : 0)) % (side * ranks);
          blocks.push_back({{x, y, lifted}, {x + block, y + block, lifted + block}});
        }
      }
    }
    return blocks;
  }

  MPI_Comm comm;
  int rank;
  int ranks;
  int block;
  bool terraced;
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

/// Such a field without ghosts, and boxes that want its values: each block, moved by half a cube
/// along z and with two more layers. So they overlap, cross the periodic sides, and half are
/// another rank's.
struct WantedBoxes {
  static haloark::Box<3> for_block(const haloark::Box<3>& block) {
    const haloark::Index<3> half{0, 0, Cubes::side / 2};
    return haloark::Box<3>{block.lo + half, block.hi + half}.grown(2);
  }

  Cubes cubes;
  bool adds;
  std::vector<double*> sources;
  std::vector<double*> targets;
};

}  // namespace bench
