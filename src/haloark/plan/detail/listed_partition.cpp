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
    : Partition(grid), blocks_(std::move(blocks)) {
  for (const Block& block : blocks_) {
    for (int axis = 0; axis < 3; ++axis) {
      if (block.box.hi[axis] < block.box.lo[axis]) fail(name(block), " ends before it starts");
      if (block.box.lo[axis] < 0 || block.box.hi[axis] > grid.cells[axis]) {
        fail(name(block), " reaches beyond the grid of ", shape_text(grid.cells, grid.dimensions));
      }
    }
  }
  build_tree();
}

void ListedPartition::build_tree() {
  members_.reserve(blocks_.size());
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    if (!blocks_[i].box.empty()) members_.push_back({blocks_[i].box.lo, i});
  }
  if (members_.empty()) return;

  // On the way down a node's bounds hold only its members' corners, which is enough to cut it well.
  for (std::vector<Node> waiting{{{{}, grid().cells}, members_}}; !waiting.empty();) {
    Node lower = nodes_.emplace_back(waiting.back());
    waiting.pop_back();
    if (lower.is_leaf()) continue;
    const int axis = longest_axis(lower.bounds);
    const auto middle = lower.members.begin() + std::ssize(lower.members) / 2;
    std::ranges::nth_element(lower.members, middle, {},
                             [axis](const Member& one) { return one.corner[axis]; });
    Node upper{lower.bounds, {middle, lower.members.end()}};
    lower.members = {lower.members.begin(), middle};
    lower.bounds.hi[axis] = upper.bounds.lo[axis] = middle->corner[axis];
    waiting.insert(waiting.end(), {upper, lower});
  }

  for (std::size_t i = nodes_.size(); i-- > 0;) {
    Node& node = nodes_[i];
    if (node.is_leaf()) {
      node.bounds = blocks_[node.members.front().block].box;
      for (const Member& member : node.members)
        node.bounds = hull(node.bounds, blocks_[member.block].box);
      node.end = i + 1;
    } else {
      const Node& upper = nodes_[nodes_[i + 1].end];
      node.bounds = hull(nodes_[i + 1].bounds, upper.bounds);
      node.end = upper.end;
    }
  }
}

std::vector<Block> ListedPartition::overlapping(const Box3& box) const {
  const auto meets = [&](const Box3& other) { return !intersection(other, box).empty(); };
  std::vector<Block> found;
  for (std::size_t i = 0; i < nodes_.size(); i = meets(nodes_[i].bounds) ? i + 1 : nodes_[i].end) {
    if (!nodes_[i].is_leaf()) continue;
    for (const Member& member : nodes_[i].members) {
      if (meets(blocks_[member.block].box)) found.push_back(blocks_[member.block]);
    }
  }
  return found;
}

std::vector<Partition::TreeEntry> ListedPartition::flat_tree() const {
  std::vector<TreeEntry> entries;
  std::vector<std::size_t> entry_of;  // each node, and then the end
  for (const Node& node : nodes_) {
    entry_of.push_back(entries.size());
    entries.push_back({node.bounds, std::nullopt});
    for (const Member& member : node.is_leaf() ? node.members : std::span<Member>()) {
      entries.push_back(
          {blocks_[member.block].box, blocks_[member.block].rank, entries.size() + 1});
    }
  }
  entry_of.push_back(entries.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i)
    entries[entry_of[i]].end = entry_of[nodes_[i].end];
  return entries;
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
  std::int64_t missing = gap.size();
  for (const Block& block : blocks_) missing -= block.box.size();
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
       grid().text(gap), beside.empty() ? "" : concat(", beside ", name(beside.front())));
}

}  // namespace haloark::detail
