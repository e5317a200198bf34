#include "haloark/particles/detail/neighbourhood.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {
namespace {

RealBox widened(RealBox extent, double by, const Point& offset = {}) {
  extent.lo += offset - Point::filled(by);
  extent.hi += offset + Point::filled(by);
  return extent;
}

void assign_slots(int own_rank, std::span<Neighbourhood::Group> groups) {
  std::vector<std::tuple<bool, int, std::int64_t>> order;
  order.reserve(groups.size());
  for (std::int64_t i = 0; i < std::ssize(groups); ++i)
    order.emplace_back(groups[i].rank != own_rank, groups[i].rank, -i);
  std::ranges::sort(order);
  for (std::uint32_t slot = Slot::first_peer; const auto& key : order)
    groups[-std::get<2>(key)].slot = slot++;
}

/// Each rank's blocks that meet the cells, joined into fewer boxes.
std::map<int, std::vector<Box3>> boxes_by_rank(const Partition& partition, const Box3& cells) {
  std::map<int, std::vector<Box3>> by_rank;
  for (const Block& block : partition.overlapping(cells)) by_rank[block.rank].push_back(block.box);
  for (auto& [rank, boxes] : by_rank) boxes = joined(std::move(boxes));
  return by_rank;
}

}  // namespace

Neighbourhood::Neighbourhood(const Geometry& geometry, const DecompositionImpl& decomposition,
                             double cutoff)
    : cutoff_(cutoff), own_(joined(decomposition.blocks())) {
  if (!std::isfinite(cutoff) || cutoff < 0)
    fail("the cutoff is ", cutoff, "; it must be finite and not negative");
  Grid grid = geometry.grid();

  Point period{};
  for (int i = 0; i < grid.dimensions; ++i) {
    const DomainAxis& axis = geometry.axis(i);
    grid.periodic[i] = axis.lower == Boundary::periodic && axis.upper == Boundary::periodic;
    period[i] = axis.hi - axis.lo;
    // The reach is counted in whole cells, so that both ranks of a pair agree on it.
    const double periods = std::min(cutoff / period[i], grid.periodic[i] ? 32.0 : 1.0);
    if (periods == 32)
      fail("the cutoff is ", cutoff, "; it must be less than 32 periods of ", period[i]);
    reach_[i] = static_cast<std::int64_t>(periods * static_cast<double>(grid.cells[i])) + 1;
  }

  using Key = std::tuple<int, std::int64_t, std::int64_t, std::int64_t>;  // rank and image
  std::map<Key, std::vector<Reach>> near;
  const int own_rank = decomposition.comm().rank();
  // An edge that has been shifted and widened may round into the next cell.
  const Index3 with_rounding = reach_ + Index3::filled(1);
  for (const Box3& own : own_) {
    reaches_.push_back({own, {geometry.real_box(own)}});
    for_each_index(images_within(grid, {reach_, reach_}), [&](const Index3& image) {
      auto by_rank = boxes_by_rank(decomposition.partition(),
                                   shifted(grown(own, {reach_, reach_}), -image * grid.cells));
      if (image == Index3{}) by_rank.erase(own_rank);
      for (const auto& [rank, boxes] : by_rank) {
        for (const Box3& box : boxes) {
          const Box3 cells =
              grown(shifted(box, image * grid.cells), {with_rounding, with_rounding});
          near[{rank, image[0], image[1], image[2]}].push_back(
              {intersection(cells, own), {geometry.real_box(box)}});
        }
      }
    });
  }

  for (const auto& [key, reaches] : near) {
    const auto [rank, x, y, z] = key;
    groups_.push_back({rank, period * Point{static_cast<double>(x), static_cast<double>(y),
                                            static_cast<double>(z)}});
  }
  assign_slots(own_rank, groups_);
  for (auto group = groups_.begin(); const auto& [key, reaches] : near) {
    for (const auto& [cells, node] : reaches)
      reaches_.push_back({cells, {widened(node.extent, cutoff, group->offset), group->slot}});
    ++group;
  }
}

ParticleSearch Neighbourhood::ghost_search(const Executor& executor, const Geometry& geometry,
                                           const DecompositionImpl& decomposition,
                                           SearchTables& tables) {
  ParticleSearch search{.kind = ParticleSearch::Kind::ghosts};
  if (!own_.empty())
    search.interior = widened(geometry.real_box(std::ranges::max(own_, {}, &Box3::size)), -cutoff_);

  const std::vector<Reach> reaches = std::move(reaches_);
  const Bins bins(geometry.grid(), decomposition.blocks(), own_, reach_ + Index3::filled(1));
  std::vector<std::tuple<std::int64_t, std::uint32_t, const GhostNode*>> by_bin;
  for (const Reach& reach : reaches)
    bins.for_each_meeting(reach.cells, [&](std::int64_t key) {
      by_bin.emplace_back(key, reach.node.slot, &reach.node);
    });
  std::ranges::sort(by_bin);

  std::vector<BinEntry> entries;
  std::vector<GhostNode> nodes;
  for (const auto& [key, slot, node] : by_bin) {
    if (entries.empty() || entries.back().key != key)
      entries.push_back({key, {static_cast<int>(nodes.size())}});
    nodes.push_back(*node);
    entries.back().value.end = static_cast<int>(nodes.size());
  }
  tables.keep_bins(executor, geometry, bins, entries, search);
  search.ghost_nodes = tables.keep(executor, nodes);
  return search;
}

}  // namespace haloark::detail
