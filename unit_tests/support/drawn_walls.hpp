#pragma once

#include <cstdint>
#include <vector>

#include "haloark/grid/decomposition.hpp"
#include "haloark/particles/domain.hpp"
#include "support/drawn_grid.hpp"

namespace support {

/// Where a particle ends.
struct Landing {
  int rank = -1;  // if it is absorbed
  int block = 0;
  Index3 corner{};
  Index3 cell{};
  Index3 sign{1, 1, 1};  // -1 where it is mirrored
};

/// Drawn blocks between drawn sides, with cells of length 1. Making one is collective.
struct DrawnWalls {
  DrawnWalls();

  /// The oracle. It takes a particle through one side at a time.
  Landing landing_of(const Index3& cell) const;
  /// A cell for each number. Most are inside or just beyond, and some are several widths away.
  Index3 cell_for(std::int64_t number) const;
  /// Which of the numbers from 0 to `total` end on this rank.
  std::vector<std::int64_t> own_numbers(std::int64_t total) const;

  Grid grid;
  haloark::Decomposition<3> decomposition;
  haloark::Domain<3> domain;
};

}  // namespace support
