#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/core/macros.hpp"
#include "haloark/device/combine.hpp"
#include "haloark/device/piece.hpp"
#include "haloark/device/row_check.hpp"

// On a device, adjacent threads move adjacent words. Every branch here depends on the piece alone,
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

HALOARK_INLINE void combine_word(const Piece& piece, std::byte* to, const std::byte* from) {
  if (piece.combine != Combine::assign) return with_rule(piece, CombineScalar{to, from});
  switch (piece.word_bytes) {
    case 16: return assign_word<WideWord>(to, from);
    case 8: return assign_word<std::uint64_t>(to, from);
    case 4: return assign_word<std::uint32_t>(to, from);
    case 2: return assign_word<std::uint16_t>(to, from);
    default: return assign_word<std::uint8_t>(to, from);
  }
}

/// Moves one word of one run. `line` counts through all the axes beyond the first. A launch's
/// pieces share the user's list, so only the first looks for repeats in it.
HALOARK_INLINE void move_word(const Piece& piece, std::int64_t word, std::int64_t row,
                              std::int64_t line, const RowCheck& check, bool is_first) {
  const RowLists& lists = piece.lists;
  std::uint64_t to_row = row;
  std::uint64_t from_row = row;
  if (lists.any()) {
    if (lists.to != nullptr) to_row = lists.entry(lists.to, row);
    if (lists.from != nullptr) from_row = lists.entry(lists.from, row);
    const std::uint64_t entry = lists.to != nullptr ? to_row : from_row;
    if (check.fault != nullptr) {
      if (entry >= lists.limit) {
        *check.fault = {entry, true, false};
        return;
      }
      if (is_first && word == 0 && line == 0 && check.repeats(entry))
        *check.fault = {entry, true, true};
    }
  }
  std::byte* to = piece.to + word * piece.word_bytes + to_row * piece.to_strides[0];
  const std::byte* from = piece.from + word * piece.word_bytes + from_row * piece.from_strides[0];
  for (int axis = 1; axis < max_rank; ++axis) {
    const std::int64_t beyond = axis + 1 < piece.axes ? line / piece.extents[axis] : 0;
    const std::int64_t step = line - beyond * piece.extents[axis];
    to += step * piece.to_strides[axis];
    from += step * piece.from_strides[axis];
    line = beyond;
  }
  combine_word(piece, to, from);
}

/// One View or box, as an MDRange over (word, row, line).
struct MovePiece {
  Piece piece;
  RowCheck check;

  HALOARK_INLINE void operator()(std::int64_t word, std::int64_t row, std::int64_t line) const {
    move_word(piece, word, row, line, check, true);
  }
};

// In a flat launch a piece takes whole gangs of threads, a gang being the widest warp of any GPU.
// Each thread moves several words, to spread the cost of finding its piece.
inline constexpr std::int64_t gang_threads = 64;
inline constexpr std::int64_t words_per_thread = 4;

inline std::int64_t flat_threads(const Piece& piece) {
  constexpr std::int64_t gang_words = gang_threads * words_per_thread;
  return (piece.bytes() / piece.word_bytes + gang_words - 1) / gang_words * gang_threads;
}

/// Up to this many pieces travel inside the functor, and need no table on the device.
inline constexpr int max_inline_pieces = 8;

struct InlineTable {
  Piece pieces[max_inline_pieces];
  HALOARK_INLINE const Piece& operator[](int i) const { return pieces[i]; }
};

/// Many Views or boxes in one flat launch. Table is an InlineTable or a pointer to device memory.
template <class Table>
struct MovePieces {
  Table table;
  int count;
  RowCheck check;
  std::int64_t first = 0;  // of the threads that this launch runs

  HALOARK_INLINE void operator()(std::int64_t index) const {
    const std::int64_t thread = first + index;
    int last = 0;
    for (int span = count; span > 1; span -= span / 2) {
      if (table[last + span / 2].first_thread <= thread) last += span / 2;
    }
    const Piece& piece = table[last];

    const std::int64_t own = thread - piece.first_thread;
    const std::int64_t lane = own % gang_threads;
    const std::int64_t run_words = piece.run_bytes / piece.word_bytes;
    const std::int64_t words = run_words * piece.runs();
    for (std::int64_t turn = 0; turn < words_per_thread; ++turn) {
      const std::int64_t word = (own - lane) * words_per_thread + turn * gang_threads + lane;
      if (word >= words) return;
      const std::int64_t run = piece.axes > 0 ? word / run_words : 0;
      const std::int64_t line = piece.axes > 1 ? run / piece.extents[0] : 0;
      for (int term = last - piece.earlier_terms; term <= last; ++term) {
        move_word(table[term], word - run * run_words, run - line * piece.extents[0], line, check,
                  term == 0);
      }
    }
  }
};

}  // namespace haloark::detail
