#pragma once

#include <vector>

#include "haloark/particles/detail/search_tables.hpp"
#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

/// A cutoff is less than this many periods.
inline constexpr int max_cutoff_periods = 32;

/// Who is within a cutoff of this rank's blocks. It is planned in whole cells, so it serves any
/// domain in which the cutoff spans no more of them.
class Neighbourhood {
 public:
  /// One periodic image of one rank. The relation is mutual: that rank has a group for this one,
  /// with the opposite image, and the groups of a pair come in opposite orders on the two.
  struct Group {
    int rank = 0;
    Index3 image{};  // the periods from that rank's particles to their images here
    /// A rank's slots go in the order in which it wants its ghosts. The ranks go in the order in
    /// which an accumulate adds: this one, and then the others, rising.
    std::uint32_t slot = 0;
  };

  /// The cells that the cutoff spans along each axis. Throws if it is impossible.
  static Index3 reach_of(const Geometry& geometry, double cutoff);

  Neighbourhood(const Executor& executor, const Geometry& geometry, const Partition& partition,
                int rank, double cutoff);

  /// By rising rank.
  const std::vector<Group>& groups() const { return groups_; }
  bool serves(const Geometry& geometry) const;

  /// Lays the tables over a domain that it serves. It fences.
  void place(const Executor& executor, const Geometry& geometry);
  const ParticleSearch& search() const { return search_; }

 private:
  /// A box whose surroundings want ghosts, or one of this rank's own.
  struct Source {
    Box3 box;
    Index3 image{};
    std::uint32_t slot = GhostNode::own_box;
    Box3 cells{};  // those of this rank whose particles it may want
  };

  void find_sources(const Partition& partition, int rank);
  void fill_bins(const Executor& executor, std::span<const Box3> blocks);

  double cutoff_;
  Grid grid_;  // periodic where there are images
  Index3 reach_;
  std::vector<Box3> own_;
  std::vector<Group> groups_;
  std::vector<Source> sources_;
  std::vector<std::size_t> source_of_node_;

  ParticleSearch search_{.kind = ParticleSearch::Kind::ghosts};
  SearchTables tables_;
  SearchAxes planned_axes_;
  DeviceAxes axes_;
  MirroredBuffer nodes_;
};

}  // namespace haloark::detail
