#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "haloark/particles/detail/coordinates.hpp"
#include "haloark/particles/detail/search_tables.hpp"
#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

/// What a search for owners needs. On a uniform partition that is only arithmetic, and on any other
/// bins for this rank's blocks and those around them.
class OwnerTables {
 public:
  /// This works on the host alone, and `plan` makes the tables.
  OwnerTables(std::shared_ptr<const Partition> partition, int rank, const Geometry& geometry,
              std::optional<std::int64_t> reach);
  void plan(const Executor& executor) { plan(executor, geometry_, tells_blocks_); }

  const Geometry& geometry() const { return geometry_; }
  std::optional<std::int64_t> reach() const { return reach_; }
  /// The ranks within the reach, or within one cell; rising. The relation is mutual.
  const std::vector<int>& neighbours() const { return neighbours_; }

  /// Plans again only if other axes wrap around.
  void set_geometry(const Executor& executor, const Geometry& geometry);

  /// Gives the coordinates as a search reads them, and makes any tables that they need.
  Positions prepare_for(const Executor& executor, const Coordinates& coordinates);
  /// Points a search that has its positions to the tables.
  void apply_to(ParticleSearch& search) const;

  const SearchAxis* axes() const { return planned_.axes; }
  /// The tree of every rank's blocks, which is made when it is first asked for. A uniform partition
  /// has none.
  const OwnerNode* all_blocks(const Executor& executor);

 private:
  void plan(const Executor& executor, const Geometry& geometry, bool tells_blocks);
  std::vector<int> neighbours_in(const Geometry& geometry) const;

  std::shared_ptr<const Partition> partition_;
  int rank_;
  std::optional<std::int64_t> reach_;
  std::vector<Box3> blocks_;
  std::vector<Box3> joined_;
  Box3 largest_;         // of those
  Box3 in_every_block_;  // as local cells
  Geometry geometry_;
  std::vector<int> neighbours_;

  bool tells_blocks_ = false;  // every bin has a tree, even one with a single owner
  ParticleSearch planned_;
  SearchTables tables_;
  DeviceAxes axes_;
  SearchTables lasting_;  // for these two, which no domain changes
  const Box3* own_blocks_ = nullptr;
  const OwnerNode* all_blocks_ = nullptr;
};

}  // namespace haloark::detail
