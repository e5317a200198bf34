#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "haloark/comm/detail/count_table.hpp"
#include "haloark/particles/detail/owner_tables.hpp"
#include "haloark/particles/detail/peer_slots.hpp"

namespace haloark::detail {

/// One species, as a search takes it.
struct SearchedSpecies {
  std::int64_t count = 0;
  Positions positions{};
  IndexList destinations{};
  bool keeps_notes = false;
};

/// Which rows of each species leave for which rank in a migration.
class SendLists {
 public:
  /// Without `owners`, the lists go by destinations.
  SendLists(const Communicator& comm, OwnerTables* owners, bool remove_invalid,
            bool remove_in_gaps);

  /// Takes the owners' neighbours anew. The caller has fenced.
  void follow_neighbours();

  /// On a device it fences, once for all species and even with no particles.
  void find(const Executor& executor, std::span<const SearchedSpecies> species, bool within_reach);
  /// Searches again, and leaves the particles of these ranks out. The ranks are rising.
  void hold_back(const Executor& executor, std::span<const SearchedSpecies> species,
                 std::span<const int> ranks);

  const ParticleLists& lists(std::size_t species) const { return lists_[species]; }
  /// A count for each species, by rising rank, as the peers' buckets lie.
  const CountTable& outgoing() const { return outgoing_; }

 private:
  bool search(const Executor& executor, std::span<const SearchedSpecies> species);
  void run(const Executor& executor, std::span<const SearchedSpecies> species);

  OwnerTables* owners_;
  ParticleSearch search_;
  bool within_reach_ = false;
  PeerSlots peers_;
  std::deque<ParticleLists> lists_;
  CountTable outgoing_;
};

}  // namespace haloark::detail
