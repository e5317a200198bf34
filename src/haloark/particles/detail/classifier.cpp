#include "haloark/particles/detail/classifier.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

Classifier::Classifier(const Executor& executor, ParticleSearch::Kind kind)
    : counts_(executor, executor.staging_memory(), max_host_shares * sizeof(std::int64_t)) {
  job_.kind = kind;
  job_.found = counts_.as<std::int64_t>();
}

Classifier::Classifier(const Executor& executor, const Geometry& geometry,
                       const DecompositionImpl& decomposition)
    : Classifier(executor, ParticleSearch::Kind::owners) {
  job_.rank = decomposition.comm().rank();
  if (!decomposition.blocks().empty())
    job_.interior = geometry.real_box(std::ranges::max(decomposition.blocks(), {}, &Box3::size));

  std::array<DomainAxis, 3> axes{geometry.axis(0), geometry.axis(1), geometry.axis(2)};
  std::vector<BvhNode> nodes;
  for (const auto& [box, rank, end] : decomposition.partition().flat_tree())
    nodes.push_back(
        {geometry.real_box(box), rank.value_or(BvhNode::inner_node), static_cast<int>(end)});
  nodes.empty() ? use_edges(executor, geometry, decomposition.partition(), axes)
                : use_nodes(executor, nodes);
  axes_ = buffer_holding(executor, std::as_bytes(std::span(axes)));
  job_.axes = axes_.as<DomainAxis>();
}

Classifier::Classifier(const Executor& executor, const RealBox& interior,
                       std::span<const BvhNode> nodes)
    : Classifier(executor, ParticleSearch::Kind::ghosts) {
  job_.interior = interior;
  use_nodes(executor, nodes);
}

Classifier::Classifier(const Executor& executor, const Communicator& comm)
    : Classifier(executor, ParticleSearch::Kind::destinations) {
  job_.rank = comm.rank();
  job_.ranks = comm.size();
}

void Classifier::use_edges(const Executor& executor, const Geometry& geometry,
                           const Partition& partition, std::span<DomainAxis, 3> axes) {
  std::vector<double> edges;
  for (int axis = 0; axis < geometry.grid().dimensions; ++axis) {
    const std::vector<std::int64_t> cuts = partition.cuts(axis);
    axes[axis].blocks = static_cast<int>(cuts.size());
    for (const std::int64_t cell : cuts) edges.push_back(geometry.edge(axis, cell));
  }
  for (int axis = 2, step = 1; axis >= 0; step *= axes[axis--].blocks) {
    axes[axis].rank_step = step;
    axes[axis].own_block = job_.rank / step % axes[axis].blocks;
  }
  table_ = buffer_holding(executor, std::as_bytes(std::span(edges)));
  axes[0].edges = table_.as<double>();
  for (int axis = 1; axis < geometry.grid().dimensions; ++axis)
    axes[axis].edges = axes[axis - 1].edges + axes[axis - 1].blocks;
}

void Classifier::use_nodes(const Executor& executor, std::span<const BvhNode> nodes) {
  table_ = buffer_holding(executor, std::as_bytes(nodes));
  job_.nodes = table_.as<BvhNode>();
  job_.node_count = static_cast<int>(nodes.size());
}

std::span<const Destination> Classifier::find(const Executor& executor, std::int64_t count,
                                              const Positions& positions) {
  job_.positions = positions;
  return run(executor, count);
}

std::span<const Destination> Classifier::find(const Executor& executor, std::int64_t count,
                                              const StridedArray& destinations) {
  job_.destinations = IndexList::of(destinations, count);
  return run(executor, count);
}

// The kernel writes straight to pinned memory. If the list proves too short, it runs again.
std::span<const Destination> Classifier::run(const Executor& executor, std::int64_t count) {
  job_.particles = count;
  found_ = 0;
  if (count == 0) executor.fence();
  std::span<const std::int64_t> shares;
  for (bool fits = count == 0; !fits;) {
    job_.list = list_.as<Destination>();
    job_.capacity = static_cast<std::int64_t>(list_.size() / sizeof(Destination));
    shares = {job_.found, static_cast<std::size_t>(executor.search(job_))};
    executor.fence();
    const std::int64_t needed = std::ranges::max(shares) * std::ssize(shares);
    const std::size_t bytes = needed * sizeof(Destination);
    fits = !list_.make_room(executor, executor.staging_memory(), bytes, bytes / 2);
  }
  for (std::int64_t first = 0; const std::int64_t found : shares) {
    if (found > 0 && first > found_)
      std::memmove(job_.list + found_, job_.list + first, found * sizeof(Destination));
    found_ += found;
    first += job_.capacity / std::ssize(shares);
  }
  return {job_.list, static_cast<std::size_t>(found_)};
}

void Classifier::wrap(const Executor& executor, const Positions& positions) {
  job_.positions = positions;
  executor.wrap(job_, found_);
}

void refuse_listed(std::span<const Destination> listed, int target, const char* things,
                   const ViewHandle& view, const char* fault) {
  const auto is_one = [target](const Destination& destination) {
    return destination.target == target;
  };
  const auto first = std::ranges::find_if(listed, is_one);
  if (first == listed.end()) return;
  const auto count = std::ranges::count_if(listed, is_one);
  fail(count, ' ', things, count == 1 ? " in " : "s in ", view.name(),
       count == 1 ? " is " : " are ", fault, ", the first at index ", first->row);
}

}  // namespace haloark::detail
