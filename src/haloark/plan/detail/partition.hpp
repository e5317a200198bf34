#pragma once

#include <optional>
#include <vector>

#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

/// Which rank owns which cells of a grid.
class Partition {
 public:
  explicit Partition(const Grid& grid) : grid_(grid) { grid.check(); }
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;
  virtual ~Partition() = default;

  const Grid& grid() const { return grid_; }

  /// A rank's blocks, by number. Some may be empty.
  virtual std::vector<Box3> boxes_of(int rank) const = 0;
  /// Of all ranks.
  virtual std::int64_t block_count() const = 0;
  /// The blocks that share a cell with `box`.
  virtual std::vector<Block> overlapping(const Box3& box) const = 0;

  /// Whether some cells belong to no block.
  virtual bool has_gaps() const { return false; }

  /// The ranks along each axis, if they have one block each and count last axis fastest.
  virtual std::optional<Index3> regular_ranks() const { return std::nullopt; }

 private:
  Grid grid_;
};

}  // namespace haloark::detail
