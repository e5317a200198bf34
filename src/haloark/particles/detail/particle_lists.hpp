#pragma once

#include <cstdint>

#include "haloark/device/detail/any_view.hpp"
#include "haloark/device/detail/buffer.hpp"
#include "haloark/particles/detail/bucketing.hpp"

namespace haloark::detail {

/// Runs searches, and keeps what the last one found in device memory, with a bucket for each slot.
/// Only the buckets' sizes reach the host.
class ParticleLists {
 public:
  /// Fences, even with no particles.
  void find(const Executor& executor, const ParticleSearch& search, std::int64_t slots);
  /// The same in two steps, so that several searches can share a fence. On a device one must come
  /// between them. If the lists prove too short, `finish` is false and they grow at the next start.
  void start(const Executor& executor, const ParticleSearch& search, std::int64_t slots);
  bool finish();

  /// These take the slots from `first` to `end`. A bucket goes by rising row.
  std::int64_t count(std::int64_t first, std::int64_t end) const {
    return job_.starts[end] - job_.starts[first];
  }
  IndexList rows(std::int64_t first, std::int64_t end) const {
    return IndexList::of(job_.bucket_rows + job_.starts[first], count(first, end));
  }
  /// Where `positions` has the same particles.
  IndexList findings(std::int64_t first, std::int64_t end) const {
    return IndexList::of(job_.links + job_.starts[first], count(first, end));
  }

  std::int64_t slots() const { return job_.slots; }
  std::int64_t count(std::int64_t slot) const { return count(slot, slot + 1); }
  std::int64_t flagged() const { return count(job_.slots); }
  /// Three scalars for each finding of a search for owners.
  std::byte* positions() const { return job_.findings.positions; }

  /// A Note for each, if the search keeps them.
  const std::uint32_t* notes() const { return job_.findings.notes; }

  /// The rows in all the buckets but the first, rising.
  IndexList rising_rows() const {
    return IndexList::of(job_.rising_rows, count(Slot::removed, job_.slots));
  }
  /// After a search for ghosts, where each of those is in the buckets.
  IndexList places() const { return IndexList::of(job_.links, rising_rows().count); }

  /// Throws, naming their number and the first, if the slot has any particles.
  void refuse(const Executor& executor, std::int64_t slot, const char* things,
              const ViewHandle& view, const char* fault,
              const Positions* positions = nullptr) const;

 private:
  void make_room(const Executor& executor, const ParticleSearch& search, int shares);
  /// Gives the capacity that the findings need.
  std::int64_t run_on_host(const Executor& executor, const ParticleSearch& search,
                           int shares) const;
  void start_on_device(const Executor& executor, ParticleSearch search);

  Bucketing job_;
  int shares_ = 1;
  std::int64_t needed_on_host_ = 0;
  Buffer lists_;
  Buffer positions_;
  Buffer counts_;
  Buffer marks_;
  Buffer report_;  // pinned
};

}  // namespace haloark::detail
