#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/archive/detail/combine.hpp"
#include "haloark/archive/detail/index_check.hpp"
#include "haloark/archive/detail/strided_copy.hpp"
#include "haloark/core/detail/macros.hpp"

// On a device, adjacent threads move adjacent words. Every branch here depends on the copy alone,
// so the threads of a warp never diverge.
namespace haloark::detail {

struct alignas(16) WideWord {
  std::uint64_t halves[2];
};

template <class Word>
HALOARK_INLINE void assign_word(std::byte* to, const std::byte* from) {
  *reinterpret_cast<Word*>(to) = *reinterpret_cast<const Word*>(from);
}

struct CombineScalar {
  std::byte* to;
  const std::byte* from;

  template <class Rule>
  HALOARK_INLINE void operator()(Rule /*rule*/) const {
    using Scalar = typename Rule::Scalar;
    Scalar& result = *reinterpret_cast<Scalar*>(to);
    result = Rule::of(result, *reinterpret_cast<const Scalar*>(from));
  }
};

HALOARK_INLINE void combine_word(const StridedCopy& copy, std::byte* to, const std::byte* from) {
  if (copy.combine != Combine::assign) return with_rule(copy, CombineScalar{to, from});
  switch (copy.word_bytes) {
    case 16: return assign_word<WideWord>(to, from);
    case 8: return assign_word<std::uint64_t>(to, from);
    case 4: return assign_word<std::uint32_t>(to, from);
    case 2: return assign_word<std::uint16_t>(to, from);
    default: return assign_word<std::uint8_t>(to, from);
  }
}

/// Moves one word of one run. `line` counts through all the axes beyond the first. A launch's
/// copies share the user's list, so only the first looks for repeats in it.
HALOARK_INLINE void move_word(const StridedCopy& copy, std::int64_t word, std::int64_t row,
                              std::int64_t line, const IndexCheck& check, bool is_first) {
  std::uint64_t to_row = row;
  std::uint64_t from_row = row;
  if (copy.has_list()) {
    if (copy.to_list != nullptr)
      to_row = list_entry(copy.to_list + row * copy.list_stride, copy.wide_lists);
    if (copy.from_list != nullptr)
      from_row = list_entry(copy.from_list + row * copy.list_stride, copy.wide_lists);
    const std::uint64_t entry = copy.to_list != nullptr ? to_row : from_row;
    if (check.fault != nullptr) {
      if (entry >= copy.row_limit) {
        *check.fault = {entry, true, false};
        return;
      }
      if (is_first && word == 0 && line == 0 && check.repeats(entry))
        *check.fault = {entry, true, true};
    }
  }
  std::byte* to = copy.to + word * copy.word_bytes + to_row * copy.to_strides[0];
  const std::byte* from = copy.from + word * copy.word_bytes + from_row * copy.from_strides[0];
  for (int axis = 1; axis < max_rank; ++axis) {
    const std::int64_t beyond = axis + 1 < copy.axes ? line / copy.extents[axis] : 0;
    const std::int64_t step = line - beyond * copy.extents[axis];
    to += step * copy.to_strides[axis];
    from += step * copy.from_strides[axis];
    line = beyond;
  }
  combine_word(copy, to, from);
}

/// One View or box, as an MDRange over (word, row, line).
struct CopyOne {
  StridedCopy copy;
  IndexCheck check;

  HALOARK_INLINE void operator()(std::int64_t word, std::int64_t row, std::int64_t line) const {
    move_word(copy, word, row, line, check, true);
  }
};

// In a flat launch a copy takes whole warps, of the widest size that any GPU has.
// Each thread moves several words, to spread the cost of finding its copy.
inline constexpr std::int64_t warp_threads = 64;
inline constexpr std::int64_t words_per_thread = 4;

inline std::int64_t flat_threads(const StridedCopy& copy) {
  constexpr std::int64_t warp_words = warp_threads * words_per_thread;
  return (copy.bytes() / copy.word_bytes + warp_words - 1) / warp_words * warp_threads;
}

/// Up to this many copies travel inside the functor, and need no table on the device.
inline constexpr int max_inline_copies = 8;

struct InlineTable {
  StridedCopy copies[max_inline_copies];
  HALOARK_INLINE const StridedCopy& operator[](int i) const { return copies[i]; }
};

/// Many Views or boxes in one flat launch. Table is an InlineTable or a pointer to device memory.
template <class Table>
struct CopyMany {
  Table table;
  int count;
  IndexCheck check;
  std::int64_t first = 0;  // of the threads that this launch runs

  HALOARK_INLINE void operator()(std::int64_t index) const {
    const std::int64_t thread = first + index;
    int last = 0;
    for (int span = count; span > 1; span -= span / 2) {
      if (table[last + span / 2].first_thread <= thread) last += span / 2;
    }
    const StridedCopy& copy = table[last];

    const std::int64_t own = thread - copy.first_thread;
    const std::int64_t lane = own % warp_threads;
    const std::int64_t run_words = copy.run_bytes / copy.word_bytes;
    const std::int64_t words = run_words * copy.runs();
    for (std::int64_t turn = 0; turn < words_per_thread; ++turn) {
      const std::int64_t word = (own - lane) * words_per_thread + turn * warp_threads + lane;
      if (word >= words) return;
      const std::int64_t run = copy.axes > 0 ? word / run_words : 0;
      const std::int64_t line = copy.axes > 1 ? run / copy.extents[0] : 0;
      for (int term = last - copy.earlier_terms; term <= last; ++term) {
        move_word(table[term], word - run * run_words, run - line * copy.extents[0], line, check,
                  term == 0);
      }
    }
  }
};

}  // namespace haloark::detail
