#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/core/detail/macros.hpp"

namespace haloark::detail {

/// Maps numbers that are not negative to values, for kernels. It does not own its entries.
template <class Value>
struct HashTable {
  static constexpr std::int64_t no_key = -1;

  struct Entry {
    std::int64_t key = no_key;
    Value value{};
  };

  const Entry* entries = nullptr;
  std::uint32_t bits = 0;  // of an entry's number

  /// Null if there is no such key.
  HALOARK_INLINE const Value* find(std::int64_t key) const {
    const Entry& entry = entries[place_of(key)];
    return entry.key == key ? &entry.value : nullptr;
  }

  /// Sets `bits`, and gives what `entries` must then point to. The keys are distinct.
  std::vector<Entry> arrange(std::span<const Entry> given) {
    bits = std::bit_width(std::max<std::size_t>(3 * given.size(), 1));
    std::vector<Entry> arranged(std::size_t{1} << bits);
    const HashTable table{arranged.data(), bits};
    for (const Entry& entry : given) arranged[table.place_of(entry.key)] = entry;
    return arranged;
  }

  /// Multiplying by the golden ratio spreads evenly spaced keys.
  HALOARK_INLINE std::uint64_t place_of(std::int64_t key) const {
    std::uint64_t place = static_cast<std::uint64_t>(key) * 0x9e3779b97f4a7c15U >> (64 - bits);
    while (entries[place].key != key && entries[place].key != no_key)
      place = (place + 1) & ((std::uint64_t{1} << bits) - 1);
    return place;
  }
};

}  // namespace haloark::detail
