#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "haloark/core/box.hpp"

namespace haloark::detail {

/// Whether two boxes share an index.
template <int Dim>
constexpr bool meet(const Box<Dim>& a, const Box<Dim>& b) {
  for (int axis = 0; axis < Dim; ++axis) {
    if (std::max(a.lo[axis], b.lo[axis]) >= std::min(a.hi[axis], b.hi[axis])) return false;
  }
  return true;
}

/// Finds which of many boxes meet another. It is a tree of bounding boxes, and takes n log n to
/// build.
template <int Dim>
class BoxTree {
 public:
  /// A search goes on to the next node if it meets the box, and otherwise to `end`.
  struct Node {
    static constexpr std::size_t inner = ~std::size_t{0};

    Box<Dim> box;
    std::size_t number = inner;
    std::size_t end = 0;
  };

  BoxTree() = default;
  /// `box_of` gives the box of each number below `count`. Cuts go across the axis that is longest
  /// in `units`.
  template <class BoxOf>
  BoxTree(std::size_t count, const BoxOf& box_of, const Index<Dim>& units = Index<Dim>::filled(1)) {
    std::vector<Member> members;
    members.reserve(count);
    Box<Dim> all;
    for (std::size_t number = 0; number < count; ++number) {
      const Box<Dim> box = box_of(number);
      if (!meet(box, box)) continue;
      all = members.empty() ? box : hull(all, box);
      members.push_back({box.lo, number});
    }
    nodes_.reserve(members.size() + members.size() / 4 + 1);
    if (!members.empty()) add_subtree(members, all, box_of, units);
  }

  std::span<const Node> nodes() const { return nodes_; }

  /// Calls `visit` with the number of each box that meets this one.
  template <class Visit>
  void for_each_meeting(const Box<Dim>& box, const Visit& visit) const {
    if (!meet(box, box)) return;
    const Box<Dim> wanted = box;  // a copy that `visit` cannot change
    const std::span<const Node> all = nodes_;
    for (std::size_t i = 0; i < all.size();) {
      const Node& node = all[i];
      bool meets = true;  // neither is empty
      for (int axis = 0; axis < Dim; ++axis)
        meets = meets && node.box.lo[axis] < wanted.hi[axis] && wanted.lo[axis] < node.box.hi[axis];
      if (meets && node.number != Node::inner) visit(node.number);
      i = meets ? i + 1 : node.end;
    }
  }

 private:
  struct Member {
    Index<Dim> corner;
    std::size_t number;
  };

  /// `corners` holds only the members' lower corners, which is enough to cut them well.
  template <class BoxOf>
  // NOLINTNEXTLINE(misc-no-recursion): it halves
  void add_subtree(std::span<Member> members, Box<Dim> corners, const BoxOf& box_of,
                   const Index<Dim>& units) {
    constexpr std::size_t most_leaves = 16;
    const std::size_t root = nodes_.size();
    nodes_.emplace_back();
    if (members.size() <= most_leaves) {
      for (const Member& member : members)
        nodes_.push_back({box_of(member.number), member.number, nodes_.size() + 1});
    } else {
      const Index<Dim> lengths = (corners.hi - corners.lo) / units;
      const auto axis = static_cast<int>(std::ranges::max_element(lengths) - lengths.begin());
      const auto middle = members.begin() + std::ssize(members) / 2;
      std::ranges::nth_element(members, middle, {},
                               [axis](const Member& one) { return one.corner[axis]; });
      Box<Dim> upper = corners;
      corners.hi[axis] = upper.lo[axis] = middle->corner[axis];
      add_subtree({members.begin(), middle}, corners, box_of, units);
      add_subtree({middle, members.end()}, upper, box_of, units);
    }
    Box<Dim> bounds = nodes_[root + 1].box;
    for (std::size_t i = root + 1; i < nodes_.size(); i = nodes_[i].end)
      bounds = hull(bounds, nodes_[i].box);
    nodes_[root] = {bounds, Node::inner, nodes_.size()};
  }

  std::vector<Node> nodes_;
};

}  // namespace haloark::detail
