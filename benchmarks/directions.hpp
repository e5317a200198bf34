#pragma once

#include <vector>

#include "halo_grid.hpp"

namespace bench {

/// What travels towards one of the 26 neighbours: a box that is read here, and the box that is
/// written with what comes from the opposite side.
struct Direction {
  int extents[3];
  int read[3];
  int written[3];
  bool remote;

  int size() const { return extents[0] * extents[1] * extents[2]; }
};

inline std::vector<Direction> directions(const HaloGrid& grid) {
  const int n = grid.n;
  const int w = grid.width;
  std::vector<Direction> all;
  for (int code = 0; code < 27; ++code) {
    const int steps[] = {code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1};
    if (code == 13) continue;
    Direction& direction = all.emplace_back();
    direction.remote = steps[0] != 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int step = steps[axis];
      direction.extents[axis] = step == 0 ? n : w;
      direction.read[axis] = (step > 0 ? n : w) + (grid.accumulates ? step * w : 0);
      direction.written[axis] = direction.read[axis] - step * n;
    }
  }
  return all;
}

}  // namespace bench
