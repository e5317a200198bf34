#pragma once

#include <vector>

#include "haloark/particles/detail/geometry.hpp"

namespace haloark::detail {

/// Who is within a cutoff of this rank's blocks.
struct Neighbourhood {
  /// One periodic image of one rank. The relation is mutual: that rank has a group for this one,
  /// with the opposite offset, and the groups of a pair come in opposite orders on the two.
  struct Group {
    int rank = 0;
    Point offset{};  // from that rank's particles to their images here
  };

  /// Throws if the cutoff is impossible.
  Neighbourhood(const Geometry& geometry, const DecompositionImpl& decomposition, double cutoff);

  std::vector<Group> groups;   // by rising rank
  std::vector<BvhNode> nodes;  // as FindGhosts takes them
  RealBox interior{};
};

}  // namespace haloark::detail
