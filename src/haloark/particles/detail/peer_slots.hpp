#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "haloark/particles/detail/particle_lists.hpp"

namespace haloark::detail {

/// The ranks that have a slot in a migration: the neighbours, and any others that particles have
/// lately gone to. So a warm migration costs nothing for the rest.
class PeerSlots {
 public:
  /// `neighbours` is rising.
  explicit PeerSlots(std::vector<int> neighbours)
      : neighbours_(neighbours), ranks_(std::move(neighbours)) {}

  /// Rising; the first has Slot::first_peer.
  std::span<const int> ranks() const { return ranks_; }

  /// Has later searches flag the ranks that lack a slot.
  void watch(const Executor& executor, ParticleSearch& search);
  /// Gives those a slot. The search must then be repeated.
  void learn(const Executor& executor, ParticleSearch& search);

  /// Until the next `prepare`, searches leave these peers' particles where they are.
  void hold_back(const Executor& executor, std::span<const int> ranks, ParticleSearch& search);

  /// Notes that the last search has, or has not, used the slot of peer number i.
  void note_use(std::size_t i, bool used) {
    idle_calls_[i] = used ? 0 : std::min(idle_calls_[i] + 1, long_idle);
  }
  /// Comes before a search. It takes their slots from many ranks that have long been idle, as after
  /// a rebalance.
  void prepare(const Executor& executor, ParticleSearch& search);

 private:
  static constexpr int long_idle = 8;

  void assign(const Executor& executor, std::vector<int> ranks, ParticleSearch& search,
              std::span<const int> held = {});

  std::vector<int> neighbours_;
  std::vector<int> ranks_;
  std::vector<int> idle_calls_;  // of each of those, in a row
  bool holds_back_ = false;
  MirroredBuffer table_;
  MirroredBuffer flags_;
};

}  // namespace haloark::detail
