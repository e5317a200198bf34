#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/detail/sparse_count_exchange.hpp"
#include "haloark/particles/detail/peer_slots.hpp"
#include "haloark/particles/detail/search_tables.hpp"

namespace haloark::detail {

/// Which rows leave for which rank in a migration.
class SendLists {
 public:
  SendLists(const Communicator& comm, std::vector<int> neighbours, bool remove_invalid);
  /// Without this, the lists go by destinations.
  void go_by_positions(const Executor& executor, const Geometry& geometry,
                       const DecompositionImpl& decomposition);

  /// Both fence, even with no particles.
  void find(const Executor& executor, std::int64_t count, const Positions& positions);
  void find(const Executor& executor, const IndexList& destinations);

  const ParticleLists& lists() const { return lists_; }
  /// By rising rank, as the peers' buckets lie.
  std::span<const PeerCount> outgoing() const { return outgoing_; }

 private:
  void run(const Executor& executor, std::int64_t count);

  ParticleSearch search_;
  std::shared_ptr<const Partition> partition_;
  SearchTables tables_;
  PeerSlots peers_;
  ParticleLists lists_;
  std::vector<PeerCount> outgoing_;
};

}  // namespace haloark::detail
