#include "haloark/particles/detail/owner_tables.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {
namespace {

SearchAxes uniform_axes(const Grid& grid, const Index3& ranks, int rank) {
  SearchAxes axes{};
  for (int axis = 2, step = 1; axis >= 0; --axis) {
    const auto blocks = static_cast<int>(ranks[axis]);
    axes[axis].cuts = EvenCuts::of(grid.cells[axis], blocks);
    axes[axis].rank_step = blocks > 1 ? step : 0;
    axes[axis].own_block = rank / step % blocks;
    step *= blocks;
  }
  return axes;
}

/// The cells within `reach` of the boxes, across periodic sides too.
std::vector<Box3> surroundings(const Geometry& geometry, std::span<const Box3> boxes,
                               Index3 reach) {
  const Grid grid = geometry.wrapping_at(1);
  for (int axis = 0; axis < 3; ++axis) reach[axis] = std::min(reach[axis], grid.cells[axis]);
  std::vector<Box3> near;
  for (const Box3& box : boxes) {
    Box3 wider = grown(box, {reach, reach});
    for (int axis = 0; axis < 3; ++axis) {
      if (!grid.periodic[axis] || wider.extent(axis) < grid.cells[axis]) continue;
      wider.lo[axis] = 0;
      wider.hi[axis] = grid.cells[axis];
    }
    for_each_index(images_within(grid, {reach, reach}), [&](const Index3& image) {
      const Box3 part = intersection(shifted(wider, image * grid.cells), {{}, grid.cells});
      if (!part.empty()) near.push_back(part);
    });
  }
  return near;
}

std::vector<BinEntry> fill_bins(const Partition& partition, const Bins& bins,
                                std::span<const Box3> near, bool tells_blocks,
                                std::vector<OwnerNode>& nodes) {
  std::vector<std::int64_t> keys;
  for (const Box3& box : near)
    bins.for_each_meeting(box, [&](std::int64_t key) { keys.push_back(key); });
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());

  // The bins within one block share its node, which keeps the tables in cache.
  std::map<std::pair<int, int>, int> lone_nodes;
  const auto lone = [&](const Block& block) {
    const auto [node, is_new] = lone_nodes.try_emplace({block.rank, block.number}, nodes.size());
    if (is_new) nodes.push_back({block.box, block.rank, block.number, node->second + 1});
    return Bin{node->second, node->second + 1};
  };
  std::vector<BinEntry> entries;
  for (const std::int64_t key : keys) {
    const Box3 cells = bins.cells_of(key);
    const std::vector<Block> blocks = partition.overlapping(cells);
    std::int64_t of_first_owner = 0;
    for (const Block& block : blocks)
      of_first_owner +=
          block.rank == blocks.front().rank ? intersection(block.box, cells).size() : 0;
    if (!tells_blocks && of_first_owner == cells.size()) {
      entries.push_back({key, {blocks.front().rank, Bin::one_owner}});
    } else {
      entries.push_back(
          {key, blocks.size() == 1 ? lone(blocks.front()) : append_tree(blocks, nodes)});
    }
  }
  return entries;
}

}  // namespace

OwnerTables::OwnerTables(std::shared_ptr<const Partition> partition, int rank,
                         const Geometry& geometry, std::optional<std::int64_t> reach)
    : partition_(std::move(partition)),
      rank_(rank),
      reach_(reach),
      blocks_(partition_->boxes_of(rank)),
      joined_(joined(blocks_)),
      largest_(joined_.empty() ? Box3{} : std::ranges::max(joined_, {}, &Box3::size)),
      geometry_(geometry) {
  if (reach && *reach < 0) fail("the reach is ", *reach, " cells; it must not be negative");
  neighbours_ = neighbours_in(geometry);
  if (!blocks_.empty()) in_every_block_.hi = geometry.grid().cells;
  for (const Box3& block : blocks_)
    in_every_block_ = intersection(in_every_block_, shifted(block, -block.lo));
}

std::vector<int> OwnerTables::neighbours_in(const Geometry& geometry) const {
  std::set<int> ranks;
  for (const Box3& box : surroundings(geometry, joined_, Index3::filled(reach_.value_or(1)))) {
    for (const Block& block : partition_->overlapping(box)) ranks.insert(block.rank);
  }
  ranks.erase(rank_);
  return {ranks.begin(), ranks.end()};
}

void OwnerTables::set_geometry(const Executor& executor, const Geometry& geometry) {
  if (geometry.wrapping_at(1) == geometry_.wrapping_at(1)) {
    axes_.assign(executor, geometry);
  } else {
    plan(executor, geometry, tells_blocks_);
    neighbours_ = neighbours_in(geometry);
  }
  planned_.interior = joined_.empty() ? RealBox{} : geometry.real_box(largest_);
  geometry_ = geometry;
}

// The old tables stay until nothing more can throw.
void OwnerTables::plan(const Executor& executor, const Geometry& geometry, bool tells_blocks) {
  SearchTables tables;
  ParticleSearch search;
  if (!joined_.empty()) search.interior = geometry.real_box(largest_);
  if (reach_)
    search.within_reach =
        tables.keep(executor, tree_of(surroundings(geometry, joined_, Index3::filled(*reach_))));
  SearchAxes axes;
  if (const auto ranks = partition_->regular_ranks()) {
    axes = uniform_axes(geometry.grid(), *ranks, rank_);
  } else {
    const std::vector<Box3> near = surroundings(geometry, joined_, median_extents(blocks_));
    const Bins bins(geometry.grid(), blocks_, near, {1, 1, 1});
    std::vector<OwnerNode> nodes;
    axes = tables.keep_bins(executor, bins, fill_bins(*partition_, bins, near, tells_blocks, nodes),
                            search);
    search.owner_nodes = tables.keep(executor, nodes);
  }
  search.axes = axes_.assign(executor, geometry, axes);
  tables_ = std::move(tables);
  planned_ = search;
  tells_blocks_ = tells_blocks;
}

Positions OwnerTables::prepare_for(const Executor& executor, const Coordinates& coordinates) {
  if (coordinates.kind() == Role::Kind::local_cell) {
    if (own_blocks_ == nullptr) own_blocks_ = lasting_.keep_blocks(executor, blocks_);
    if (!tells_blocks_ && !partition_->regular_ranks()) plan(executor, geometry_, true);
  }
  return coordinates.positions(own_blocks_, blocks_.size());
}

void OwnerTables::apply_to(ParticleSearch& search) const {
  search.kind = ParticleSearch::Kind::owners;
  search.interior = planned_.interior;
  search.axes = planned_.axes;
  search.bins = planned_.bins;
  search.owner_nodes = planned_.owner_nodes;
  search.within_reach = planned_.within_reach;
  search.all_blocks = all_blocks_;
  if (!search.positions.are_cells) return;
  Box3& cells = search.interior_cells =
      search.positions.blocks != nullptr ? in_every_block_ : largest_;
  for (int axis = search.positions.dimensions; axis < 3; ++axis) {
    cells.lo[axis] = cells.lo[0];
    cells.hi[axis] = cells.hi[0];
  }
}

const OwnerNode* OwnerTables::all_blocks(const Executor& executor) {
  if (all_blocks_ == nullptr && !partition_->regular_ranks())
    all_blocks_ =
        lasting_.keep(executor, tree_of(partition_->overlapping({{}, partition_->grid().cells})));
  return all_blocks_;
}

}  // namespace haloark::detail
