#include "haloark/particles/detail/peer_slots.hpp"

#include <algorithm>
#include <utility>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void PeerSlots::assign(const Executor& executor, std::vector<int> ranks, ParticleSearch& search,
                       std::span<const int> held) {
  using Entry = HashTable<std::uint32_t>::Entry;
  std::ranges::sort(ranks);
  std::vector<Entry> entries;
  entries.reserve(ranks.size());
  for (std::uint32_t slot = Slot::first_peer; const int rank : ranks) {
    entries.push_back({rank, std::ranges::binary_search(held, rank) ? Slot::held_back : slot});
    ++slot;
  }
  holds_back_ = !held.empty();
  // If there is no memory for the table, `prepare` makes it again.
  search.peer_slots.entries = nullptr;
  const std::vector<Entry> arranged = search.peer_slots.arrange(entries);
  ranks_ = std::move(ranks);
  idle_calls_.assign(ranks_.size(), 0);
  search.peer_slots.entries = table_.assign<Entry>(executor, arranged);
}

void PeerSlots::watch(const Executor& executor, ParticleSearch& search) {
  if (search.new_peers == nullptr)
    search.new_peers =
        flags_.assign<std::uint8_t>(executor, std::vector<std::uint8_t>(search.ranks));
}

void PeerSlots::learn(const Executor& executor, ParticleSearch& search) {
  if (search.new_peers == nullptr) return watch(executor, search);
  flags_.to_host(executor, search.ranks);
  executor.fence();
  std::vector<int> ranks = ranks_;
  for (int rank = 0; rank < search.ranks; ++rank) {
    if (std::exchange(flags_.on_host<std::uint8_t>()[rank], 0) != 0) ranks.push_back(rank);
  }
  flags_.to_device(executor, search.ranks);
  // Repeating the search would then never end.
  if (ranks.size() == ranks_.size()) fail("the device lost the ranks that particles go to");
  assign(executor, std::move(ranks), search);
}

void PeerSlots::hold_back(const Executor& executor, std::span<const int> ranks,
                          ParticleSearch& search) {
  assign(executor, ranks_, search, ranks);
}

void PeerSlots::prepare(const Executor& executor, ParticleSearch& search) {
  constexpr std::ptrdiff_t few = 32;
  if (neighbours_.empty()) watch(executor, search);
  if (search.peer_slots.entries == nullptr || holds_back_) return assign(executor, ranks_, search);
  if (std::ranges::count(idle_calls_, long_idle) <= std::ssize(neighbours_) + few) return;
  std::vector<int> kept;
  for (std::size_t i = 0; i < ranks_.size(); ++i) {
    if (idle_calls_[i] < long_idle || std::ranges::binary_search(neighbours_, ranks_[i]))
      kept.push_back(ranks_[i]);
  }
  assign(executor, std::move(kept), search);
}

}  // namespace haloark::detail
