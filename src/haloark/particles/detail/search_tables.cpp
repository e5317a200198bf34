#include "haloark/particles/detail/search_tables.hpp"

#include <algorithm>

#include "haloark/core/detail/box_tree.hpp"

namespace haloark::detail {

SearchAxes SearchTables::keep_bins(const Executor& executor, const Bins& bins,
                                   std::span<const BinEntry> entries, ParticleSearch& search) {
  search.bins.entries = keep(executor, search.bins.arrange(entries));
  SearchAxes axes{};
  for (int axis = 0; axis < 3; ++axis) {
    axes[axis].bin_shift = bins.shift(axis);
    axes[axis].bin_step = bins.step(axis);
  }
  return axes;
}

const SearchAxis* DeviceAxes::assign(const Executor& executor, const Geometry& geometry,
                                     SearchAxes axes) {
  std::vector<double> edges;
  for (int i = 0; i < 3; ++i) {
    const DomainAxis& axis = axes[i].domain = geometry.axis(i);
    if (axis.edges != nullptr) edges.insert(edges.end(), axis.edges, axis.edges + axis.cells + 1);
  }
  table_.make_room(executor, sizeof axes);
  MirroredBuffer larger;
  const bool grows = std::span(edges).size_bytes() > edges_.size();
  const double* next = (grows ? larger : edges_).assign<double>(executor, edges);
  for (SearchAxis& axis : axes) {
    if (axis.domain.edges != nullptr)
      axis.domain.edges = std::exchange(next, next + axis.domain.cells + 1);
  }
  const SearchAxis* const table = table_.assign<SearchAxis>(executor, axes);
  executor.fence();  // the next call rewrites the pinned bytes, and the old edges may be freed
  if (grows) edges_ = std::move(larger);
  axes_ = axes;
  return table;
}

Bin append_tree(std::span<const Block> blocks, std::vector<OwnerNode>& nodes) {
  const auto root = static_cast<int>(nodes.size());
  const BoxTree<3> tree(blocks.size(), [&](std::size_t i) { return blocks[i].box; });
  for (const auto& [box, number, end] : tree.nodes()) {
    const Block block =
        number == BoxTree<3>::Node::inner ? Block{OwnerNode::inner, 0, box} : blocks[number];
    nodes.push_back({box, block.rank, block.number, root + static_cast<int>(end)});
  }
  if (tree.nodes().empty()) nodes.push_back({.cells = {}, .end = root + 1});
  return {root, static_cast<int>(nodes.size())};
}

std::vector<OwnerNode> tree_of(std::span<const Block> blocks) {
  std::vector<OwnerNode> nodes;
  append_tree(blocks, nodes);
  return nodes;
}

std::vector<OwnerNode> tree_of(std::span<const Box3> boxes) {
  std::vector<Block> blocks;
  blocks.reserve(boxes.size());
  for (const Box3& box : boxes) blocks.push_back({0, static_cast<int>(blocks.size()), box});
  return tree_of(blocks);
}

}  // namespace haloark::detail
