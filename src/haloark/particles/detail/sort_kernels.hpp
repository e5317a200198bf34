#pragma once

#include <cstdint>

#include "haloark/device/detail/atomics.hpp"
#include "haloark/particles/detail/relocation.hpp"

// A sort gives each particle a key, orders the rows by those, and lists the bins. No atomic decides
// an order.
namespace haloark::detail {

/// A cell's key is the sum of `first_key` and an entry for each axis.
struct KeyedBlock {
  std::uint32_t first_key = 0;
  std::uint32_t first_entries[3] = {};
};

struct SortKeys {
  static constexpr std::uint64_t no_key = ~std::uint64_t{0};
  enum Fault : std::uint8_t { number, inverted_first, fault_counters };

  std::int64_t particles = 0;
  std::uint64_t bins = 0;
  IndexList given{};  // or else the rest
  Positions positions{};
  const SearchAxis* axes = nullptr;
  const OwnerNode* tree = nullptr;
  const KeyedBlock* blocks = nullptr;
  const std::uint32_t* entries = nullptr;

  std::uint32_t* keys = nullptr;
  std::uint64_t* faults = nullptr;

  HALOARK_INLINE std::uint64_t key_of(const OwnerNode& leaf, const Index3& cell) const {
    const KeyedBlock& block = blocks[leaf.number];
    std::uint32_t key = block.first_key;
    HALOARK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      key += entries[block.first_entries[axis] + (cell[axis] - leaf.cells.lo[axis])];
    return key;
  }

  HALOARK_INLINE void set(std::int64_t i, std::uint64_t key) const {
    keys[i] = static_cast<std::uint32_t>(key);
    if (key < bins) return;
    atomic_add(faults[number], 1);
    atomic_max(faults[inverted_first], ~static_cast<std::uint64_t>(i));
  }
};

/// A cell that no block has, if the coordinate is outside the domain.
template <class Scalar>
HALOARK_INLINE std::int64_t cell_to_sort_by(const DomainAxis& domain, Scalar x) {
  return domain.contains(x) ? domain.cell_of(x) : -1;
}

/// Scalar is void for the caller's keys.
template <class Scalar>
struct SetKeys {
  SortKeys job;
  std::int64_t first = 0;

  HALOARK_INLINE Index3 cell_of(std::int64_t i) const {
    Index3 cell{};
    HALOARK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < job.positions.dimensions)
        cell[axis] =
            cell_to_sort_by(job.axes[axis].domain, job.positions.coordinate<Scalar>(i, axis));
    }
    return cell;
  }

  HALOARK_INLINE void operator()(std::int64_t index) const {
    const std::int64_t i = first + index;
    if constexpr (std::is_void_v<Scalar>) {
      job.set(i, job.given[i]);
    } else {
      const Index3 cell = cell_of(i);
      const OwnerNode* const leaf = block_with(job.tree, 0, cell);
      job.set(i, leaf != nullptr ? job.key_of(*leaf, cell) : SortKeys::no_key);
    }
  }
};

/// A stable counting sort by one digit of the keys. One thread counts the digits in each tile, a
/// scan turns the counts into places, and the same threads fill those.
struct RadixPass {
  const std::uint32_t* keys = nullptr;
  const Row* rows = nullptr;             // null in the first pass
  std::uint32_t* sorted_keys = nullptr;  // null if nothing needs them
  Row* sorted_rows = nullptr;
  std::int64_t particles = 0;
  std::uint32_t shift = 0;
  std::uint32_t digits = 1;  // a power of two

  std::int64_t tiles = 1;
  std::int64_t tile_length = 0;
  // A host keeps a tile's counts together, and a device those of a digit.
  std::uint32_t* counts = nullptr;
  std::int64_t tile_step = 0;
  std::int64_t digit_step = 0;

  HALOARK_INLINE std::uint32_t& counter(std::int64_t tile, std::uint32_t digit) const {
    return counts[tile * tile_step + digit * digit_step];
  }
  HALOARK_INLINE std::uint32_t digit_of(std::int64_t i) const {
    return keys[i] >> shift & (digits - 1);
  }
  HALOARK_INLINE std::int64_t end_of(std::int64_t tile) const {
    return lesser((tile + 1) * tile_length, particles);
  }

  HALOARK_INLINE void count(std::int64_t tile) const {
    for (std::uint32_t digit = 0; digit < digits; ++digit) counter(tile, digit) = 0;
    for (std::int64_t i = tile * tile_length; i < end_of(tile); ++i) ++counter(tile, digit_of(i));
  }

  HALOARK_INLINE void fill(std::int64_t tile) const {
    for (std::int64_t i = tile * tile_length; i < end_of(tile); ++i) {
      const std::uint32_t place = counter(tile, digit_of(i))++;
      sorted_rows[place] = rows != nullptr ? rows[i] : static_cast<Row>(i);
      if (sorted_keys != nullptr) sorted_keys[place] = keys[i];
    }
  }
};

template <bool fills>
struct VisitDigits {
  RadixPass job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t index) const {
    fills ? job.fill(first + index) : job.count(first + index);
  }
};

struct PlaceDigits {
  using value_type = std::int64_t;

  std::uint32_t* counts = nullptr;
  std::int64_t items = 0;
  std::int64_t width = 1;

  HALOARK_INLINE void operator()(std::int64_t index, std::int64_t& before, bool final) const {
    for (std::int64_t i = index * width; i < lesser((index + 1) * width, items); ++i) {
      const std::uint32_t count = counts[i];
      if (final) counts[i] = static_cast<std::uint32_t>(before);
      before += count;
    }
  }
};

struct ListBins {
  const std::uint32_t* keys = nullptr;  // sorted
  std::int64_t particles = 0;
  std::int64_t bins = 0;
  RoleColumn starts{};  // either may have no data
  RoleColumn counts{};
  std::int64_t first = 0;

  HALOARK_INLINE void list(std::int64_t bin, std::int64_t end) const {
    for (std::int64_t start = start_of(bin, 0); bin < end; ++bin) {
      const std::int64_t next = start_of(bin + 1, start);
      if (starts.column.data != nullptr) starts.set_bits(bin, start);
      if (counts.column.data != nullptr) counts.set_bits(bin, next - start);
      start = next;
    }
  }

  HALOARK_INLINE void operator()(std::int64_t index) const {
    list(first + index, first + index + 1);
  }

 private:
  /// The steps double and then halve, so a bin that starts near `from` is found at once.
  HALOARK_INLINE std::int64_t start_of(std::int64_t bin, std::int64_t from) const {
    const auto is_before = [&](std::int64_t step) {
      return from + step <= particles && keys[from + step - 1] < bin;
    };
    std::int64_t step = 1;
    while (is_before(2 * step)) step *= 2;
    for (; step > 0; step /= 2) from += is_before(step) ? step : 0;
    return from;
  }
};

}  // namespace haloark::detail
