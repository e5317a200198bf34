#pragma once

#include <cstddef>
#include <cstdint>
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
  /// The blocks that share a cell with `box`.
  virtual std::vector<Block> overlapping(const Box3& box) const = 0;

  // A kernel finds a cell's owner by one of these two tables, and the other is empty.

  /// Where the blocks start along an axis, if they form a grid of ranks, last axis fastest.
  virtual std::vector<std::int64_t> cuts(int /*axis*/) const { return {}; }

  /// A search goes on to the next entry if it is inside the box, and otherwise to `end`.
  struct TreeEntry {
    Box3 box;
    std::optional<int> rank;  // of a block
    std::size_t end = 0;
  };
  virtual std::vector<TreeEntry> flat_tree() const { return {}; }

 private:
  Grid grid_;
};

}  // namespace haloark::detail
