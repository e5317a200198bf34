#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/archive/detail/device_copy.hpp"
#include "haloark/archive/detail/device_sums.hpp"
#include "haloark/archive/detail/device_words.hpp"
#include "haloark/archive/detail/word_index.hpp"

// On a device, adjacent threads move adjacent words. A thread chooses its loop once, by its copy
// alone, so the threads of a warp do not diverge.
namespace haloark::detail {

/// A thread's words: `first`, and those a whole number of warps further on that are below `end`.
struct ThreadWords {
  std::uint32_t first;
  std::uint32_t end;
};

/// Both are known to fit 32 bits, which makes it one instruction.
HALOARK_INLINE std::size_t product(std::uint32_t row, std::int64_t stride) {
  return std::size_t{row} * static_cast<std::uint32_t>(stride);
}

/// A word that has been read, and is yet to be written.
template <class T>
struct WordInFlight {
  T value;
  std::byte* to;
  bool is_listed_rightly;
};

template <class T>
HALOARK_INLINE WordInFlight<T> read_any_word(const DeviceCopy& copy, std::uint32_t word) {
  const WordIndex<max_rank> index(copy, word);
  const std::uint32_t k = index.row(copy);
  const auto row_in = [&](const std::byte* list) {
    return list != nullptr ? entry_of(copy, list, k) : 0;
  };
  const std::uint64_t to_row = row_in(copy.to_list);
  const std::uint64_t from_row = row_in(copy.from_list);
  const bool is_right = to_row < copy.row_limit && from_row < copy.row_limit;
  return {
      load_unaligned<T>(copy.from + index.offset(copy.from_steps, sizeof(T)) +
                        from_offset(copy, k, is_right ? from_row : 0)),
      copy.to + index.offset(copy.to_steps, sizeof(T)) + to_offset(copy, k, is_right ? to_row : 0),
      is_right};
}

template <class T, bool gathers>
HALOARK_INLINE WordInFlight<T> read_listed_word(const DeviceCopy& copy, std::uint32_t word) {
  const WordIndex<2> index(copy, word);
  std::byte* const to = copy.to + index.offset(copy.to_steps, sizeof(T));
  const std::byte* const from = copy.from + index.offset(copy.from_steps, sizeof(T));
  const std::byte* const entry =
      (gathers ? copy.from_list : copy.to_list) + product(index.row(copy), copy.list_stride);
  const auto row = load_word<std::uint32_t>(entry);
  const std::uint32_t high = copy.wide_lists ? load_word<std::uint32_t>(entry + 4) : 0;
  const bool is_right = row <= copy.last_row && high == 0;
  if constexpr (gathers) {
    return {load_word<T>(from + product(lesser(row, copy.last_row), copy.from_row_bytes)), to,
            is_right};
  } else {
    return {load_word<T>(from), to + product(row, copy.to_row_bytes), is_right};
  }
}

template <class T, DeviceCopy::Kind kind>
HALOARK_INLINE WordInFlight<T> read_word(const DeviceCopy& copy, std::uint32_t word) {
  using Kind = DeviceCopy::Kind;
  const std::size_t offset = word * sizeof(T);
  if constexpr (kind == Kind::contiguous) {
    return {load_word<T>(copy.from + offset), copy.to + offset, true};
  } else if constexpr (kind == Kind::shifted) {
    const auto shift =
        static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(copy.from) % sizeof(T));
    const std::byte* const low = copy.from - shift + offset;
    return {shifted_word(load_word<T>(low), load_word<T>(low + sizeof(T)), shift), copy.to + offset,
            true};
  } else if constexpr (kind == Kind::strided) {
    const WordIndex<max_rank> index(copy, word);
    return {load_word<T>(copy.from + index.offset(copy.from_steps, sizeof(T))),
            copy.to + index.offset(copy.to_steps, sizeof(T)), true};
  } else if constexpr (kind == Kind::general) {
    return read_any_word<T>(copy, word);
  } else {
    return read_listed_word < T, kind == Kind::gather > (copy, word);
  }
}

/// Reads several words before it writes any, so that their loads are in flight together. Past its
/// end it moves the last word again, which needs no branch.
template <class T, DeviceCopy::Kind kind>
HALOARK_INLINE void assign_words(const DeviceCopy& copy, ThreadWords own) {
  constexpr bool general = kind == DeviceCopy::Kind::general;
  constexpr std::uint32_t together = general || kind == DeviceCopy::Kind::shifted ? 2 : 4;

  HALOARK_NO_UNROLL
  for (std::uint32_t word = own.first; word < own.end; word += together * warp_threads) {
    WordInFlight<T> read[together];
    HALOARK_UNROLL
    for (std::uint32_t k = 0; k < together; ++k)
      read[k] =
          read_word<T, kind>(copy, k == 0 ? word : lesser(word + k * warp_threads, own.end - 1));
    HALOARK_UNROLL
    for (std::uint32_t k = 0; k < together; ++k) {
      if (!read[k].is_listed_rightly) continue;
      general ? store_unaligned(read[k].to, read[k].value) : store_word(read[k].to, read[k].value);
    }
  }
}

template <DeviceCopy::Kind kind>
HALOARK_INLINE void assign_any_words(const DeviceCopy& copy, ThreadWords own) {
  if (copy.word_bytes == 8) return assign_words<Word<8>, kind>(copy, own);
  if (copy.word_bytes == 16) return assign_words<Word<16>, kind>(copy, own);
  if (copy.word_bytes == 4) return assign_words<Word<4>, kind>(copy, own);
  copy.word_bytes == 2 ? assign_words<std::uint16_t, kind>(copy, own)
                       : assign_words<std::uint8_t, kind>(copy, own);
}

template <DeviceCopy::Kind kind>
HALOARK_INLINE void assign_contiguous(const DeviceCopy& copy, ThreadWords own) {
  if (own.first < copy.head) *(copy.to - 1 - own.first) = *(copy.from - 1 - own.first);
  if (own.first < copy.tail) {
    const std::size_t offset = std::size_t{16} * copy.words + own.first;
    copy.to[offset] = copy.from[offset];
  }
  assign_words<Word<16>, kind>(copy, own);
}

HALOARK_INLINE void check_entries(const DeviceCopy& copy, ThreadWords own,
                                  const IndexCheck& check) {
  HALOARK_NO_UNROLL
  for (std::uint32_t k = own.first; k < own.end; k += warp_threads) {
    const std::uint64_t entry = entry_of(copy, copy.to_list, k);
    const bool is_outside = entry >= copy.row_limit;
    if (is_outside || check.repeats(entry)) *check.fault = {entry, true, !is_outside};
  }
}

struct InlineTable {
  DeviceCopy copies[max_inline_copies];
  HALOARK_INLINE const DeviceCopy& operator[](std::uint32_t i) const { return copies[i]; }
};

/// Runs a CopyLaunch. Table is an InlineTable or a pointer to device memory.
template <class Table>
struct CopyWords {
  Table table;
  std::uint32_t warp_words;
  std::uint32_t stretch_shift;
  IndexCheck check;
  std::int64_t first = 0;  // of the threads that this launch runs

  HALOARK_INLINE void operator()(std::int64_t index) const {
    const auto thread = static_cast<std::uint64_t>(first + index);
    const auto warp = static_cast<std::uint32_t>(thread / warp_threads);
    const DeviceCopy& stretch = table[warp >> stretch_shift];
    std::uint32_t last = stretch.first_candidate;
    HALOARK_NO_UNROLL
    for (std::uint32_t span = stretch.candidates; span > 1; span -= span / 2)
      last += table[last + span / 2].first_warp <= warp ? span / 2 : 0;

    const DeviceCopy copy = table[last];  // no store can alias this one
    const std::uint32_t start = (warp - copy.first_warp) * warp_words;
    const ThreadWords own{start + static_cast<std::uint32_t>(thread % warp_threads),
                          lesser(start + warp_words, copy.words)};
    using Kind = DeviceCopy::Kind;
    switch (copy.kind) {
      case Kind::contiguous: return assign_contiguous<Kind::contiguous>(copy, own);
      case Kind::shifted: return assign_contiguous<Kind::shifted>(copy, own);
      case Kind::strided: return assign_any_words<Kind::strided>(copy, own);
      case Kind::gather: return assign_any_words<Kind::gather>(copy, own);
      case Kind::scatter: return assign_any_words<Kind::scatter>(copy, own);
      case Kind::general: return assign_any_words<Kind::general>(copy, own);
      case Kind::sum: return sum_words(last, own);
      case Kind::index_check: return check_entries(copy, own, check);
    }
  }

  /// It reads the entry again, so that no copy loads the members that only sums need.
  HALOARK_INLINE void sum_words(std::uint32_t last, ThreadWords own) const {
    const DeviceCopy copy = table[last];
    HALOARK_NO_UNROLL
    for (std::uint32_t word = own.first; word < own.end; word += warp_threads)
      sum_word(table, last, copy, word);
  }
};

}  // namespace haloark::detail
