#pragma once

#include <vector>

#include "haloark/particles/detail/search_tables.hpp"

namespace haloark::detail {

/// Who is within a cutoff of this rank's blocks.
class Neighbourhood {
 public:
  /// One periodic image of one rank. The relation is mutual: that rank has a group for this one,
  /// with the opposite offset, and the groups of a pair come in opposite orders on the two.
  struct Group {
    int rank = 0;
    Point offset{};  // from that rank's particles to their images here
    /// A rank's slots go in the order in which it wants its ghosts. The ranks go in the order in
    /// which an accumulate adds: this one, and then the others, rising.
    std::uint32_t slot = 0;
  };

  /// Throws if the cutoff is impossible.
  Neighbourhood(const Geometry& geometry, const DecompositionImpl& decomposition, double cutoff);

  /// By rising rank.
  const std::vector<Group>& groups() const { return groups_; }

  /// Can be called once.
  ParticleSearch ghost_search(const Executor& executor, const Geometry& geometry,
                              const DecompositionImpl& decomposition, SearchTables& tables);

 private:
  /// A node, and those of this rank's cells whose particles it may hold.
  struct Reach {
    Box3 cells;
    GhostNode node;
  };

  double cutoff_;
  Index3 reach_{};
  std::vector<Box3> own_;
  std::vector<Group> groups_;
  std::vector<Reach> reaches_;
};

}  // namespace haloark::detail
