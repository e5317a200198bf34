#pragma once

#include <cstdint>

#include "haloark/core/detail/arithmetic.hpp"

namespace haloark::detail {

/// Where particles go on one rank when some leave and others arrive, so that the rest stay put.
/// Arrivals take the leavers' places in order and then extend the array; if there are too few, the
/// last particles that stay fill the remaining holes.
struct Backfill {
  std::int64_t old_count = 0;
  const std::uint32_t* holes = nullptr;  // the leavers' rows, rising
  std::int64_t leavers = 0;
  std::int64_t arrivals = 0;
  std::uint32_t* fillers = nullptr;  // particle `fillers[k]` moves to `holes[arrivals + k]`
  std::int64_t* report = nullptr;    // pinned; where a device leaves `moves()`

  HALOARK_INLINE std::int64_t new_count() const { return old_count - leavers + arrivals; }
  /// The holes that no arrival takes.
  HALOARK_INLINE std::int64_t open_holes() const { return leavers - lesser(arrivals, leavers); }

  /// How many of those are below the new count, and so need a filler.
  HALOARK_INLINE std::int64_t moves() const {
    const std::uint32_t* const open = holes + arrivals;
    return count_while(open_holes(), [&](std::int64_t k) { return open[k] < new_count(); });
  }

  /// Lists the fillers from `first` to `end`. A hole that needs none is its own.
  HALOARK_INLINE void list_fillers(std::int64_t first, std::int64_t end) const {
    const std::int64_t needed = moves();
    const std::uint32_t* const beyond = holes + arrivals + needed;
    const std::int64_t skippable = open_holes() - needed;
    std::int64_t k = first;
    const auto comes_earlier = [&](std::int64_t hole) {
      return beyond[hole] - hole <= new_count() + k;
    };
    for (std::int64_t skipped = count_while(skippable, comes_earlier); k < end; ++k) {
      while (skipped < skippable && comes_earlier(skipped)) ++skipped;
      fillers[k] =
          k < needed ? static_cast<std::uint32_t>(new_count() + k + skipped) : holes[arrivals + k];
    }
  }

 private:
  /// `holds` is true up to some number, and false from there on.
  template <class Holds>
  HALOARK_INLINE static std::int64_t count_while(std::int64_t end, const Holds& holds) {
    std::int64_t first = 0;
    while (first < end) {
      const std::int64_t middle = (first + end) / 2;
      if (holds(middle)) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    return first;
  }
};

struct ListFillers {
  Backfill job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t k) const {
    if (first + k == 0) *job.report = job.moves();
    job.list_fillers(first + k, first + k + 1);
  }
};

}  // namespace haloark::detail
