#include "haloark/plan/detail/listed_partition.hpp"

#include <algorithm>
#include <utility>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

int longest_axis(const Box3& box) {
  const Index3 extents = box.hi - box.lo;
  return static_cast<int>(std::ranges::max_element(extents) - extents.begin());
}

}  // namespace

ListedPartition::ListedPartition(const Grid& grid, std::vector<Block> blocks)
    : Partition(grid), blocks_(std::move(blocks)), missing_cells_(Box3{{}, grid.cells}.size()) {
  for (const Block& block : blocks_) {
    std::uint64_t cells = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (block.box.hi[axis] < block.box.lo[axis]) fail(name(block), " ends before it starts");
      if (block.box.lo[axis] < -max_cells || block.box.hi[axis] > 2 * max_cells)
        refuse_beyond(block);
      cells *= block.box.extent(axis);
    }
    missing_cells_ -= cells;
  }
  tree_ = {blocks_.size(), [this](std::size_t i) { return blocks_[i].box; }};
}

void ListedPartition::check_inside() const {
  for (const Block& block : blocks_) {
    if (intersection(block.box, {{}, grid().cells}) != block.box) refuse_beyond(block);
  }
}

void ListedPartition::refuse_beyond(const Block& block) const {
  fail(name(block), " reaches beyond the grid of ", shape_text(grid().cells, grid().dimensions));
}

std::vector<Block> ListedPartition::overlapping(const Box3& box) const {
  std::vector<Block> found;
  found.reserve(27);  // a block and its neighbours
  tree_.for_each_meeting(box, [&](std::size_t i) { found.push_back(blocks_[i]); });
  return found;
}

std::span<const Block> ListedPartition::blocks_of(int rank) const {
  return std::ranges::equal_range(blocks_, rank, {}, &Block::rank);
}

std::vector<Box3> ListedPartition::boxes_of(int rank) const {
  std::vector<Box3> boxes;
  for (const Block& block : blocks_of(rank)) boxes.push_back(block.box);
  return boxes;
}

std::string ListedPartition::name(const Block& block) const {
  return concat("rank ", block.rank, "'s box ", grid().text(block.box));
}

void ListedPartition::check_apart(int rank) const {
  for (const Block& block : blocks_of(rank)) {
    for (const Block& other : overlapping(block.box)) {
      if (other.rank != rank || other.number != block.number)
        fail(name(block), " overlaps ", name(other));
    }
  }
}

void ListedPartition::check_complete() const {
  Box3 gap{{}, grid().cells};
  const std::uint64_t missing = missing_cells_;
  if (missing == 0) return;

  // Halve, keeping a half that lacks cells, until nothing of it is covered.
  const auto covered = [&](const Box3& region) {
    std::int64_t cells = 0;
    for (const Block& block : overlapping(region)) cells += intersection(block.box, region).size();
    return cells;
  };
  while (covered(gap) > 0) {
    const int axis = longest_axis(gap);
    Box3 lower = gap;
    gap.lo[axis] = lower.hi[axis] = gap.lo[axis] + gap.extent(axis) / 2;
    if (covered(lower) < lower.size()) gap = lower;
  }
  const std::vector<Block> beside = overlapping(grown(gap, {{1, 1, 1}, {1, 1, 1}}));
  fail("the boxes leave a gap of ", missing, missing == 1 ? " cell" : " cells", ": no rank has ",
       grid().text(gap), beside.empty() ? "" : concat(", beside ", name(beside.front())),
       "; if that is meant, pass {.gaps = true}");
}

}  // namespace haloark::detail
