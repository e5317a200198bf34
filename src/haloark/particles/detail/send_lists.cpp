#include "haloark/particles/detail/send_lists.hpp"

#include <algorithm>

#include "haloark/core/error.hpp"

namespace haloark::detail {

SendLists::SendLists(const Communicator& comm, OwnerTables* owners, bool remove_invalid,
                     bool remove_in_gaps)
    : owners_(owners),
      search_{.kind = ParticleSearch::Kind::destinations,
              .rank = comm.rank(),
              .ranks = comm.size(),
              .invalid_slot = remove_invalid ? Slot::removed + Slot::flag : Slot::invalid,
              .gap_slot = remove_in_gaps ? Slot::removed : Slot::in_gap},
      peers_(owners != nullptr ? owners->neighbours() : std::vector<int>()) {}

void SendLists::follow_neighbours() {
  peers_ = PeerSlots(owners_->neighbours());
  search_.peer_slots = {};
  search_.new_peers = nullptr;
}

void SendLists::find(const Executor& executor, std::span<const SearchedSpecies> species,
                     bool within_reach) {
  if (lists_.size() < species.size()) lists_.resize(species.size());
  within_reach_ = within_reach;
  peers_.prepare(executor, search_);
  run(executor, species);
}

void SendLists::hold_back(const Executor& executor, std::span<const SearchedSpecies> species,
                          std::span<const int> ranks) {
  peers_.hold_back(executor, ranks, search_);
  run(executor, species);
}

/// False if a list was too short.
bool SendLists::search(const Executor& executor, std::span<const SearchedSpecies> species) {
  const auto failure = failure_of([&] {
    for (std::size_t i = 0; i < species.size(); ++i) {
      search_.particles = species[i].count;
      search_.positions = species[i].positions;
      search_.destinations = species[i].destinations;
      search_.keeps_notes = species[i].keeps_notes;
      if (owners_ != nullptr) owners_->apply_to(search_);
      if (!within_reach_) search_.within_reach = nullptr;
      lists_[i].start(executor, search_, Slot::first_peer + std::ssize(peers_.ranks()));
    }
  });
  if (!executor.is_host()) executor.fence();  // even so, since the caller may free the Views next
  if (failure) throw Error(*failure);
  bool fit = true;
  for (std::size_t i = 0; i < species.size(); ++i) fit &= lists_[i].finish();
  return fit;
}

// The tables start with what is near. They grow, and the search is repeated, when particles go
// further.
void SendLists::run(const Executor& executor, std::span<const SearchedSpecies> species) {
  const auto has_any = [&](std::int64_t slot) {
    return std::any_of(lists_.begin(), lists_.begin() + std::ssize(species),
                       [slot](const ParticleLists& lists) { return lists.count(slot) > 0; });
  };
  for (;;) {
    if (!search(executor, species)) continue;
    if (has_any(Slot::beyond_bins)) {
      owners_->all_blocks(executor);
      peers_.watch(executor, search_);
    } else if (has_any(Slot::new_peer)) {
      peers_.learn(executor, search_);
    } else {
      break;
    }
  }
  outgoing_.reset(species.size());
  for (std::size_t peer = 0; peer < peers_.ranks().size(); ++peer) {
    const auto slot = static_cast<std::int64_t>(Slot::first_peer + peer);
    const bool used = has_any(slot);
    peers_.note_use(peer, used);
    if (!used) continue;
    for (std::size_t i = 0; std::int64_t& count : outgoing_.add(peers_.ranks()[peer]))
      count = lists_[i++].count(slot);
  }
}

}  // namespace haloark::detail
