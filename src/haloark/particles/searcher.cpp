#include "haloark/particles/searcher.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "haloark/core/fail.hpp"
#include "haloark/plan/listed_partition.hpp"
#include "haloark/plan/uniform_partition.hpp"

namespace haloark::detail {

Searcher::Searcher(const Device& device, Search::Kind kind)
    : counts_(device, device.staging_memory(), Search::max_shares * sizeof(std::int64_t)) {
  job_.kind = kind;
  job_.found = counts_.as<std::int64_t>();
}

Searcher::Searcher(const Device& device, const Space& space, const Layout& layout)
    : Searcher(device, Search::Kind::owners) {
  job_.rank = layout.comm().rank();
  if (!layout.blocks().empty())
    job_.quiet = space.extent_of(std::ranges::max(layout.blocks(), {}, &Box3::size));

  std::array<DomainAxis, 3> axes{space.axis(0), space.axis(1), space.axis(2)};
  if (const auto* const listed = dynamic_cast<const ListedPartition*>(&layout.partition())) {
    std::vector<Zone> zones;
    for (const auto& [box, rank, end] : listed->flat_tree()) {
      zones.push_back(
          {space.extent_of(box), rank.value_or(Zone::inner_node), static_cast<int>(end)});
    }
    use_zones(device, zones);
  } else {
    use_edges(device, space, dynamic_cast<const UniformPartition&>(layout.partition()), axes);
  }
  axes_ = buffer_holding(device, std::as_bytes(std::span(axes)));
  job_.axes = axes_.as<DomainAxis>();
}

Searcher::Searcher(const Device& device, const Extent& quiet, std::span<const Zone> zones)
    : Searcher(device, Search::Kind::ghosts) {
  job_.quiet = quiet;
  use_zones(device, zones);
}

Searcher::Searcher(const Device& device, const Communicator& comm)
    : Searcher(device, Search::Kind::destinations) {
  job_.rank = comm.rank();
  job_.ranks = comm.size();
}

void Searcher::use_edges(const Device& device, const Space& space, const UniformPartition& uniform,
                         std::span<DomainAxis, 3> axes) {
  for (int axis = 2, step = 1; axis >= 0; step *= static_cast<int>(uniform.rank_grid()[axis--])) {
    axes[axis].rank_step = step;
    axes[axis].own_block = static_cast<int>(job_.rank / step % uniform.rank_grid()[axis]);
  }
  std::vector<double> edges;
  for (int axis = 0; axis < space.grid().dimensions; ++axis) {
    axes[axis].blocks = static_cast<int>(uniform.rank_grid()[axis]);
    for (int block = 0; block < axes[axis].blocks; ++block)
      edges.push_back(space.edge(axis, uniform.cut(axis, block)));
  }
  table_ = buffer_holding(device, std::as_bytes(std::span(edges)));
  axes[0].edges = table_.as<double>();
  for (int axis = 1; axis < space.grid().dimensions; ++axis)
    axes[axis].edges = axes[axis - 1].edges + axes[axis - 1].blocks;
}

void Searcher::use_zones(const Device& device, std::span<const Zone> zones) {
  table_ = buffer_holding(device, std::as_bytes(zones));
  job_.zones = table_.as<Zone>();
  job_.zone_count = static_cast<int>(zones.size());
}

std::span<const Finding> Searcher::find(const Device& device, std::int64_t count,
                                        const Positions& positions) {
  job_.positions = positions;
  return run(device, count);
}

std::span<const Finding> Searcher::find(const Device& device, std::int64_t count,
                                        const Descriptor& destinations) {
  job_.destinations = {.from = destinations.data,
                       .stride = destinations.strides[0],
                       .wide = destinations.element.bytes() == 8};
  return run(device, count);
}

// The kernel writes straight to pinned memory. If the list proves too short, it runs again.
std::span<const Finding> Searcher::run(const Device& device, std::int64_t count) {
  job_.particles = count;
  found_ = 0;
  if (count == 0) device.fence();
  std::span<const std::int64_t> shares;
  for (bool fits = count == 0; !fits;) {
    job_.list = list_.as<Finding>();
    job_.capacity = static_cast<std::int64_t>(list_.size() / sizeof(Finding));
    shares = {job_.found, static_cast<std::size_t>(device.search(job_))};
    device.fence();
    const std::int64_t needed = std::ranges::max(shares) * std::ssize(shares);
    const std::size_t bytes = needed * sizeof(Finding);
    fits = !list_.make_room(device, device.staging_memory(), bytes, bytes / 2);
  }
  for (std::int64_t first = 0; const std::int64_t found : shares) {
    if (found > 0 && first > found_)
      std::memmove(job_.list + found_, job_.list + first, found * sizeof(Finding));
    found_ += found;
    first += job_.capacity / std::ssize(shares);
  }
  return {job_.list, static_cast<std::size_t>(found_)};
}

void Searcher::wrap(const Device& device, const Positions& positions) {
  job_.positions = positions;
  device.wrap(job_, found_);
}

void refuse_findings(std::span<const Finding> findings, int target, const char* things,
                     const ViewHandle& view, const char* fault) {
  const auto is_one = [target](const Finding& finding) { return finding.target == target; };
  const auto first = std::ranges::find_if(findings, is_one);
  if (first == findings.end()) return;
  const auto count = std::ranges::count_if(findings, is_one);
  fail(count, ' ', things, count == 1 ? " in " : "s in ", view.name(),
       count == 1 ? " is " : " are ", fault, ", the first at index ", first->row);
}

}  // namespace haloark::detail
