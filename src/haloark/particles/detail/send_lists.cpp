#include "haloark/particles/detail/send_lists.hpp"

#include <utility>

namespace haloark::detail {

SendLists::SendLists(const Communicator& comm, std::vector<int> neighbours, bool remove_invalid)
    : search_{.kind = ParticleSearch::Kind::destinations,
              .rank = comm.rank(),
              .ranks = comm.size(),
              .invalid_slot = remove_invalid ? Slot::removed + Slot::flag : Slot::invalid},
      peers_(std::move(neighbours)) {}

void SendLists::go_by_positions(const Executor& executor, const Geometry& geometry,
                                const DecompositionImpl& decomposition) {
  partition_ = decomposition.shared_partition();
  set_up_owner_search(executor, geometry, decomposition, tables_, search_);
}

void SendLists::find(const Executor& executor, std::int64_t count, const Positions& positions) {
  search_.positions = positions;
  run(executor, count);
}

void SendLists::find(const Executor& executor, const IndexList& destinations) {
  search_.destinations = destinations;
  run(executor, destinations.count);
}

// The tables start with what is near. They grow, and the search is repeated, when particles go
// further.
void SendLists::run(const Executor& executor, std::int64_t count) {
  search_.particles = count;
  peers_.prepare(executor, search_);
  for (;;) {
    lists_.find(executor, search_, Slot::first_peer + std::ssize(peers_.ranks()));
    if (lists_.count(Slot::beyond_bins) > 0) {
      search_.all_blocks = tables_.keep(executor, all_blocks_of(*partition_));
      peers_.watch(executor, search_);
    } else if (lists_.count(Slot::new_peer) > 0) {
      peers_.learn(executor, search_);
    } else {
      break;
    }
  }
  peers_.note_use(lists_);
  outgoing_.clear();
  for (std::int64_t slot = Slot::first_peer; const int rank : peers_.ranks()) {
    if (const std::int64_t sent = lists_.count(slot++); sent > 0) outgoing_.push_back({rank, sent});
  }
}

}  // namespace haloark::detail
