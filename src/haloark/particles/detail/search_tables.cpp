#include "haloark/particles/detail/search_tables.hpp"

#include <algorithm>

#include "haloark/core/detail/box_tree.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {
namespace {

std::vector<SearchAxis> axes_of(const Geometry& geometry) {
  return {{geometry.axis(0)}, {geometry.axis(1)}, {geometry.axis(2)}};
}

std::vector<SearchAxis> uniform_axes(const Geometry& geometry, const Index3& ranks, int rank) {
  std::vector<SearchAxis> axes = axes_of(geometry);
  for (int axis = 2, step = 1; axis >= 0; --axis) {
    const auto blocks = static_cast<int>(ranks[axis]);
    axes[axis].cuts = EvenCuts::of(geometry.grid().cells[axis], blocks);
    axes[axis].rank_step = blocks > 1 ? step : 0;
    axes[axis].own_block = rank / step % blocks;
    step *= blocks;
  }
  return axes;
}

Bin append_tree(std::span<const Block> blocks, std::vector<OwnerNode>& nodes) {
  const auto root = static_cast<int>(nodes.size());
  const BoxTree<3> tree(blocks.size(), [&](std::size_t i) { return blocks[i].box; });
  for (const auto& [box, number, end] : tree.nodes()) {
    nodes.push_back({box,
                     number == BoxTree<3>::Node::inner ? OwnerNode::inner : blocks[number].rank,
                     root + static_cast<int>(end)});
  }
  return {root, static_cast<int>(nodes.size())};
}

/// The cells within `reach` of the boxes, across periodic sides too.
std::vector<Box3> surroundings(const Geometry& geometry, std::span<const Box3> boxes,
                               const Index3& reach) {
  Grid grid = geometry.grid();
  for (int i = 0; i < 3; ++i)
    grid.periodic[i] = geometry.axis(i).lower == Boundary::periodic ||
                       geometry.axis(i).upper == Boundary::periodic;
  std::vector<Box3> near;
  for (const Box3& box : boxes) {
    for_each_index(images_within(grid, {reach, reach}), [&](const Index3& image) {
      const Box3 part =
          intersection(shifted(grown(box, {reach, reach}), image * grid.cells), {{}, grid.cells});
      if (!part.empty()) near.push_back(part);
    });
  }
  return near;
}

}  // namespace

void SearchTables::keep_bins(const Executor& executor, const Geometry& geometry, const Bins& bins,
                             std::span<const BinEntry> entries, ParticleSearch& search) {
  std::vector<SearchAxis> axes = axes_of(geometry);
  for (int axis = 0; axis < 3; ++axis) {
    axes[axis].bin_shift = bins.shift(axis);
    axes[axis].bin_step = bins.step(axis);
  }
  search.axes = keep(executor, axes);
  search.bins.entries = keep(executor, search.bins.arrange(entries));
}

void set_up_owner_search(const Executor& executor, const Geometry& geometry,
                         const DecompositionImpl& decomposition, SearchTables& tables,
                         ParticleSearch& search) {
  search.kind = ParticleSearch::Kind::owners;
  const Partition& partition = decomposition.partition();
  const std::vector<Box3> own = joined(decomposition.blocks());
  if (!own.empty()) search.interior = geometry.real_box(std::ranges::max(own, {}, &Box3::size));
  if (const auto ranks = partition.regular_ranks()) {
    search.axes = tables.keep(executor, uniform_axes(geometry, *ranks, search.rank));
    return;
  }

  const std::vector<Box3> near =
      surroundings(geometry, own, median_extents(decomposition.blocks()));
  const Bins bins(geometry.grid(), decomposition.blocks(), near, {1, 1, 1});
  std::vector<std::int64_t> keys;
  for (const Box3& box : near)
    bins.for_each_meeting(box, [&](std::int64_t key) { keys.push_back(key); });
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());

  std::vector<BinEntry> entries;
  std::vector<OwnerNode> nodes;
  for (const std::int64_t key : keys) {
    const std::vector<Block> blocks = partition.overlapping(bins.cells_of(key));
    const int owner = blocks.front().rank;
    const bool has_one_owner =
        std::ranges::count(blocks, owner, &Block::rank) == std::ssize(blocks);
    entries.push_back(
        {key, has_one_owner ? Bin{owner, Bin::one_owner} : append_tree(blocks, nodes)});
  }
  tables.keep_bins(executor, geometry, bins, entries, search);
  search.owner_nodes = tables.keep(executor, nodes);
}

std::vector<OwnerNode> all_blocks_of(const Partition& partition) {
  std::vector<OwnerNode> nodes;
  append_tree(partition.overlapping({{}, partition.grid().cells}), nodes);
  return nodes;
}

}  // namespace haloark::detail
