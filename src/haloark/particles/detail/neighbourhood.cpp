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

/// The most whole cells that fit in a length of less than one period.
std::int64_t most_uneven_cells(const DomainAxis& axis, double length) {
  const auto edge = [&](std::int64_t cell) {
    return cell <= axis.cells ? axis.edge(cell)
                              : axis.edge(cell - axis.cells) + (axis.hi - axis.lo);
  };
  std::int64_t most = 0;
  for (std::int64_t first = 0; first < axis.cells; ++first) {
    while (most < axis.cells - 1 && edge(first + most + 1) - edge(first) <= length) ++most;
  }
  return most;
}

}  // namespace

// The reach is counted in whole cells, so that both ranks of a pair agree on it.
Index3 Neighbourhood::reach_of(const Geometry& geometry, double cutoff) {
  if (!std::isfinite(cutoff) || cutoff < 0)
    fail("the cutoff is ", cutoff, "; it must be finite and not negative");
  const Grid grid = geometry.wrapping_at(2);
  Index3 reach{};
  for (int i = 0; i < grid.dimensions; ++i) {
    const DomainAxis& axis = geometry.axis(i);
    const double period = axis.hi - axis.lo;
    const double periods =
        std::min<double>(cutoff / period, grid.periodic[i] ? max_cutoff_periods : 1);
    if (periods == max_cutoff_periods)
      fail("the cutoff is ", cutoff, "; it must be less than ", max_cutoff_periods, " periods of ",
           period);
    const auto whole = static_cast<std::int64_t>(periods);
    reach[i] =
        1 + (axis.edges == nullptr
                 ? static_cast<std::int64_t>(periods * static_cast<double>(axis.cells))
                 : whole * axis.cells +
                       most_uneven_cells(axis, (periods - static_cast<double>(whole)) * period));
  }
  return reach;
}

Neighbourhood::Neighbourhood(const Executor& executor, const Geometry& geometry,
                             const Partition& partition, int rank, double cutoff)
    : cutoff_(cutoff), grid_(geometry.wrapping_at(2)), reach_(reach_of(geometry, cutoff)) {
  const std::vector<Box3> blocks = partition.boxes_of(rank);
  own_ = joined(blocks);
  find_sources(partition, rank);
  fill_bins(executor, blocks);
  place(executor, geometry);
}

bool Neighbourhood::serves(const Geometry& geometry) const {
  const Index3 reach = reach_of(geometry, cutoff_);
  return geometry.wrapping_at(2) == grid_ && std::ranges::equal(reach, reach_, std::less_equal());
}

void Neighbourhood::find_sources(const Partition& partition, int own_rank) {
  using Key = std::tuple<int, std::int64_t, std::int64_t, std::int64_t>;  // rank and image
  std::map<Key, std::vector<Source>> near;
  // An edge that has been shifted and widened may round into the next cell.
  const Index3 with_rounding = reach_ + Index3::filled(1);
  for (const Box3& own : own_) {
    sources_.push_back({.box = own, .cells = own});
    for_each_index(images_within(grid_, {reach_, reach_}), [&](const Index3& image) {
      auto by_rank =
          boxes_by_rank(partition, shifted(grown(own, {reach_, reach_}), -image * grid_.cells));
      if (image == Index3{}) by_rank.erase(own_rank);
      for (const auto& [rank, boxes] : by_rank) {
        for (const Box3& box : boxes) {
          const Box3 cells =
              grown(shifted(box, image * grid_.cells), {with_rounding, with_rounding});
          near[{rank, image[0], image[1], image[2]}].push_back(
              {.box = box, .image = image, .cells = intersection(cells, own)});
        }
      }
    });
  }

  for (const auto& [key, sources] : near)
    groups_.push_back({std::get<0>(key), sources.front().image});
  assign_slots(own_rank, groups_);
  for (auto group = groups_.begin(); const auto& [key, sources] : near) {
    for (const Source& source : sources) sources_.emplace_back(source).slot = group->slot;
    ++group;
  }
}

void Neighbourhood::fill_bins(const Executor& executor, std::span<const Box3> blocks) {
  const Bins bins(grid_, blocks, own_, reach_ + Index3::filled(1));
  std::vector<std::tuple<std::int64_t, std::uint32_t, std::size_t>> by_bin;
  for (std::size_t i = 0; i < sources_.size(); ++i)
    bins.for_each_meeting(sources_[i].cells,
                          [&](std::int64_t key) { by_bin.emplace_back(key, sources_[i].slot, i); });
  std::ranges::sort(by_bin);

  std::vector<BinEntry> entries;
  for (const auto& [key, slot, source] : by_bin) {
    if (entries.empty() || entries.back().key != key)
      entries.push_back({key, {static_cast<int>(source_of_node_.size())}});
    source_of_node_.push_back(source);
    entries.back().value.end = static_cast<int>(source_of_node_.size());
  }
  planned_axes_ = tables_.keep_bins(executor, bins, entries, search_);
  nodes_.make_room(executor, source_of_node_.size() * sizeof(GhostNode));
}

void Neighbourhood::place(const Executor& executor, const Geometry& geometry) {
  if (!own_.empty())
    search_.interior =
        widened(geometry.real_box(std::ranges::max(own_, {}, &Box3::size)), -cutoff_);
  std::vector<GhostNode> placed;
  for (const Source& source : sources_) {
    Point offset{};
    for (int i = 0; i < grid_.dimensions; ++i)
      offset[i] =
          (geometry.axis(i).hi - geometry.axis(i).lo) * static_cast<double>(source.image[i]);
    placed.push_back({widened(geometry.real_box(source.box),
                              source.slot == GhostNode::own_box ? 0 : cutoff_, offset),
                      source.slot});
  }
  std::ranges::transform(source_of_node_, nodes_.on_host<GhostNode>(),
                         [&](std::size_t i) { return placed[i]; });
  nodes_.to_device(executor, source_of_node_.size() * sizeof(GhostNode));
  // This comes last, so that its fence covers the nodes too.
  search_.axes = axes_.assign(executor, geometry, planned_axes_);
  search_.ghost_nodes = nodes_.on_device<GhostNode>();
}

}  // namespace haloark::detail
