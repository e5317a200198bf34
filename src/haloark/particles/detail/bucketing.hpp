#pragma once

#include <cstdint>

#include "haloark/particles/detail/search.hpp"

// A stable counting sort of a search's findings by slot. One thread counts the slots in each tile
// of findings, a scan turns the counts into places, and the same threads fill those. No atomic
// decides an order. A host's tiles are its threads' shares.
namespace haloark::detail {

struct FindingTile {
  std::int64_t number = 0;
  std::int64_t first = 0;  // of its findings
  std::int64_t count = 0;
  std::int64_t before = 0;  // findings in earlier tiles
};

struct Bucketing {
  Findings findings;
  const std::int64_t* found = nullptr;  // on a device
  std::int64_t slots = 0;
  std::int64_t tiles = 1;
  /// A tile's counts are `pitch` apart. After those of the slots comes that of the flagged
  /// findings.
  std::uint32_t* counts = nullptr;
  std::int64_t pitch = 0;

  // The results. Those in pinned memory are where each count's bucket starts and the last ends, and
  // the number of findings.
  std::int64_t* starts = nullptr;
  std::int64_t* total = nullptr;
  Row* bucket_rows = nullptr;
  Row* rising_rows = nullptr;  // of all that do not stay
  /// For a migration by positions, the finding at each place in the buckets. For ghosts, the place
  /// of each of the rising rows.
  std::uint32_t* links = nullptr;
  bool links_rising_rows = false;

  HALOARK_INLINE void count(const FindingTile& tile) const {
    std::uint32_t* const own = counts + tile.number * pitch;
    for (std::int64_t slot = 0; slot <= slots; ++slot) own[slot] = 0;
    std::uint32_t flagged = 0;
    for (std::int64_t k = tile.first; k < tile.first + tile.count; ++k) {
      ++own[findings.slots[k] % Slot::flag];
      flagged += findings.slots[k] / Slot::flag;
    }
    own[slots] = flagged;
  }

  /// `prefetch` gets each entry of a bucket that is written.
  template <class Prefetch>
  HALOARK_INLINE void fill(const FindingTile& tile, const Prefetch& prefetch) const {
    std::uint32_t* const next = counts + tile.number * pitch;
    std::int64_t rising = tile.before - next[Slot::wraps_and_stays];
    for (std::int64_t k = tile.first; k < tile.first + tile.count; ++k) {
      const std::uint32_t slot = findings.slots[k] % Slot::flag;
      const Row row = findings.rows[k];
      const std::uint32_t place = next[slot]++;
      bucket_rows[place] = row;
      prefetch(bucket_rows + place);
      if (links_rising_rows) {
        links[rising] = place;
      } else if (findings.positions != nullptr) {
        links[place] = static_cast<std::uint32_t>(k);
        prefetch(links + place);
      }
      // Those that stay come in no order, so a branch would be guessed wrongly.
      const bool stays = slot == Slot::wraps_and_stays;
      *(stays ? bucket_rows + place : rising_rows + rising) = row;
      rising += stays ? 0 : 1;
    }
  }

  /// A device shares the findings evenly. If they did not fit, the search will be repeated.
  HALOARK_INLINE FindingTile even_tile(std::int64_t number) const {
    const std::int64_t all = *found <= findings.capacity ? *found : 0;
    const std::int64_t each = divide_up(all, tiles);
    const std::int64_t first = lesser(number * each, all);
    return {number, first, lesser(each, all - first), first};
  }
};

struct CountSlots {
  Bucketing job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t index) const {
    if (first + index == 0) *job.total = *job.found;
    job.count(job.even_tile(first + index));
  }
};

/// Scans the counts, by slot and then by tile.
struct PlaceBuckets {
  using value_type = std::int64_t;

  Bucketing job;
  std::int64_t items = (job.slots + 1) * job.tiles;
  std::int64_t width = 1;

  HALOARK_INLINE void operator()(std::int64_t index, std::int64_t& before, bool final) const {
    const std::int64_t end = lesser((index + 1) * width, items);
    for (std::int64_t i = index * width; i < end; ++i) {
      const std::int64_t slot = i / job.tiles;
      const std::int64_t tile = i - slot * job.tiles;
      std::uint32_t& count = job.counts[tile * job.pitch + slot];
      const std::int64_t place = before;
      before += count;
      if (!final) continue;
      count = static_cast<std::uint32_t>(place);
      if (tile == 0) job.starts[slot] = place;
    }
    if (final && end == items) job.starts[job.slots + 1] = before;
  }
};

struct FillBuckets {
  struct NoPrefetch {
    HALOARK_INLINE void operator()(const Row* /*entry*/) const {}
  };

  Bucketing job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t index) const {
    job.fill(job.even_tile(first + index), NoPrefetch());
  }
};

}  // namespace haloark::detail
