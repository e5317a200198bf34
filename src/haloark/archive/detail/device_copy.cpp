#include "haloark/archive/detail/device_copy.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>

namespace haloark::detail {
namespace {

using Kind = DeviceCopy::Kind;

int alignment_of(const std::byte* data) {
  return word_dividing(reinterpret_cast<std::uintptr_t>(data));
}

bool is_contiguous(const StridedCopy& copy) {
  return copy.runs() == 1 && !copy.has_list() && copy.combine == Combine::assign;
}

/// Only the better aligned side limits it. Kernels take the other's words in pieces.
int widest_word(const StridedCopy& copy) {
  if (copy.combine != Combine::assign) return copy.word_bytes;
  if (is_contiguous(copy)) return 16;
  if (copy.has_slice()) return copy.word_bytes;
  std::int64_t bits = copy.run_bytes | std::max(alignment_of(copy.to), alignment_of(copy.from));
  for (int axis = 0; axis < copy.axes; ++axis)
    bits |= copy.to_strides[axis] | copy.from_strides[axis];
  return word_dividing(bits) >= 4 ? word_dividing(bits) : copy.word_bytes;
}

/// Whole words go to aligned addresses. No aligned word that is read reaches beyond the source.
DeviceCopy contiguous_copy(const StridedCopy& copy) {
  const std::int64_t bytes = copy.run_bytes;
  const auto past_alignment = [](const std::byte* data) {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(data) % 16);
  };
  std::int64_t head = (16 - past_alignment(copy.to)) % 16;
  const std::int64_t shift = (past_alignment(copy.from) + head) % 16;
  head = std::min(head < shift ? head + 16 : head, bytes);
  const std::int64_t words = std::max<std::int64_t>(bytes - head - (16 - shift) % 16, 0) / 16;
  return {.to = copy.to + head,
          .from = copy.from + head,
          .words = static_cast<std::uint32_t>(words),
          .kind = shift == 0 ? Kind::contiguous : Kind::shifted,
          .head = static_cast<std::uint8_t>(head),
          .tail = static_cast<std::uint8_t>(bytes - head - 16 * words)};
}

Kind kind_of(const StridedCopy& copy, int word) {
  if (copy.combine != Combine::assign) return Kind::sum;
  if (copy.has_slice() || std::min(alignment_of(copy.to), alignment_of(copy.from)) < word)
    return Kind::general;
  if (!copy.has_list()) return Kind::strided;
  const bool has_two_lists = copy.to_list != nullptr && copy.from_list != nullptr;
  const bool fits_32_bits =
      (!copy.wide_lists || copy.has_few_rows) &&
      (copy.list_stride | copy.to_strides[0] | copy.from_strides[0]) >> 32 == 0;
  if (copy.axes > 2 || has_two_lists || !fits_32_bits) return Kind::general;
  return copy.to_list != nullptr ? Kind::scatter : Kind::gather;
}

DeviceCopy device_copy(const StridedCopy& copy) {
  if (is_contiguous(copy)) return contiguous_copy(copy);
  const int word = widest_word(copy);
  DeviceCopy result{.to = copy.to,
                    .from = copy.from,
                    .words = static_cast<std::uint32_t>(copy.bytes() / word),
                    .kind = kind_of(copy, word),
                    .word_bytes = static_cast<std::uint8_t>(word),
                    .combine = copy.combine,
                    .number = copy.number,
                    .wide_lists = copy.wide_lists,
                    .has_earlier_entries = copy.earlier_entries > 0,
                    .to_list = copy.to_list,
                    .from_list = copy.from_list,
                    .to_row_bytes = copy.to_strides[0],
                    .from_row_bytes = copy.from_strides[0],
                    .list_stride = copy.list_stride,
                    .row_limit = copy.row_limit,
                    .entries = copy.extents[0] + copy.later_entries,
                    .to_lanes = copy.to_lanes,
                    .from_lanes = copy.from_lanes,
                    .rows = static_cast<std::uint32_t>(copy.extents[0]),
                    .last_row = static_cast<std::uint32_t>(
                        std::min<std::uint64_t>(copy.row_limit - 1, UINT32_MAX)),
                    .earlier_terms = copy.earlier_terms,
                    .negated = copy.negated,
                    .syncs = copy.syncs,
                    .is_holder = copy.is_holder};
  for (std::int64_t words = copy.run_bytes / word, axis = 0; axis < max_rank;
       words *= copy.extents[axis++])
    result.divisors[axis] = Divisor::of(static_cast<std::uint32_t>(words));
  // A step along an axis also takes back all the steps along the one before.
  const auto set_steps = [&](std::span<std::uint32_t> steps, const auto& strides, bool listed) {
    std::int64_t gone = copy.run_bytes;
    for (int axis = 0; axis < max_rank; ++axis) {
      const std::int64_t stride = axis == 0 && listed ? 0 : strides[axis];
      steps[axis] = static_cast<std::uint32_t>((stride - gone) / word);
      gone = stride * copy.extents[axis];
    }
  };
  set_steps(result.to_steps, copy.to_strides, copy.to_list != nullptr);
  set_steps(result.from_steps, copy.from_strides, copy.from_list != nullptr);
  return result;
}

/// The axis to halve, if a term has too many words or spans too many.
std::optional<int> axis_to_cut(std::span<const StridedCopy> terms, std::int64_t most_words) {
  for (const StridedCopy& copy : terms) {
    const std::int64_t most = most_words * widest_word(copy);
    int longest = run_axis;
    int widest = run_axis;
    std::int64_t widest_span = copy.run_bytes;
    std::int64_t whole_span = copy.run_bytes;
    for (int axis = 0; axis < copy.axes; ++axis) {
      const auto stride = [axis](const auto& strides, const std::byte* list) {
        return axis == 0 && list != nullptr ? 0 : std::abs(strides[axis]);
      };
      const std::int64_t span =
          (copy.extents[axis] - 1) * std::max(stride(copy.to_strides, copy.to_list),
                                              stride(copy.from_strides, copy.from_list));
      if (copy.extents[axis] > steps_along(copy, longest)) longest = axis;
      if (span >= widest_span) widest = axis;
      widest_span = std::max(widest_span, span);
      whole_span += span;
    }
    if (whole_span > most) return widest;
    if (copy.bytes() > most) return longest;
  }
  return std::nullopt;
}

// NOLINTNEXTLINE(misc-no-recursion): it halves
void append_cut(std::span<const StridedCopy> terms, std::vector<DeviceCopy>& table,
                std::int64_t most_words) {
  const std::optional<int> axis = axis_to_cut(terms, most_words);
  if (!axis) {
    for (const StridedCopy& term : terms) table.push_back(device_copy(term));
    return;
  }
  const std::int64_t steps = steps_along(terms.front(), *axis);
  for (const auto& [first, end] :
       {std::pair<std::int64_t, std::int64_t>(0, steps / 2), std::pair(steps / 2, steps)}) {
    std::vector<StridedCopy> half;
    half.reserve(terms.size());
    for (const StridedCopy& term : terms) half.push_back(narrowed(term, *axis, first, end - first));
    append_cut(half, table, most_words);
  }
}

/// The copies of one launch share the user's list, so it is checked once, against the shortest
/// View.
void append_index_check(const StridedCopy& shortest, std::vector<DeviceCopy>& table,
                        std::int64_t most_words) {
  const std::byte* const list = shortest.to_list != nullptr ? shortest.to_list : shortest.from_list;
  for (std::int64_t first = 0; first < shortest.extents[0]; first += most_words) {
    table.push_back(
        {.words = static_cast<std::uint32_t>(std::min(most_words, shortest.extents[0] - first)),
         .kind = Kind::index_check,
         .wide_lists = shortest.wide_lists,
         .to_list = list + first * shortest.list_stride,
         .list_stride = shortest.list_stride,
         .row_limit = shortest.row_limit});
  }
}

/// A launch that cannot fill a GPU is bound by latency, so each thread takes one word. In larger
/// ones it takes several, to spread the cost of finding its copy.
std::uint32_t words_per_thread(std::span<const DeviceCopy> table) {
  constexpr std::int64_t wave = 1 << 18;
  std::int64_t words = 0;
  for (const DeviceCopy& copy : table) words += copy.words;
  if (words <= wave) return 1;
  return words <= 8 * wave ? 4 : 8;
}

}  // namespace

// Granlund and Montgomery's factor, for 31 bits.
Divisor Divisor::of(std::uint32_t divisor) {
  const auto shift = static_cast<std::uint32_t>(std::bit_width(divisor - 1));
  return {static_cast<std::uint32_t>(((std::uint64_t{1} << (31 + shift)) + divisor - 1) / divisor),
          shift};
}

void make_device_copies(std::span<const StridedCopy> copies, std::vector<DeviceCopy>& table,
                        std::int64_t most_words) {
  table.clear();
  const StridedCopy& shortest = *std::ranges::min_element(copies, {}, &StridedCopy::row_limit);
  if (shortest.row_limit != StridedCopy::no_limit && shortest.combine == Combine::assign)
    append_index_check(shortest, table, most_words);
  while (!copies.empty()) {
    const std::span<const StridedCopy> terms = first_terms(copies);
    // A kernel reads row 0 in place of a bad one, so there must be a row 0.
    if (terms.back().row_limit > 0) append_cut(terms, table, most_words);
    copies = copies.subspan(terms.size());
  }
}

CopyLaunch assign_warps(std::span<DeviceCopy> table) {
  CopyLaunch launch{.copies = table, .warp_words = warp_threads * words_per_thread(table)};
  for (DeviceCopy& copy : table) {
    const std::int64_t warps = std::max<std::int64_t>(divide_up(copy.words, launch.warp_words), 1);
    if (copy.earlier_terms == 0) launch.warps += warps;
    copy.first_warp = static_cast<std::uint32_t>(launch.warps - warps);
  }
  const std::int64_t count = std::ssize(table);
  while ((count << launch.stretch_shift) < launch.warps) ++launch.stretch_shift;

  std::int32_t last = 0;
  const auto copy_of = [&](std::int64_t warp) {
    while (last + 1 < count && table[last + 1].first_warp <= warp) ++last;
    return last;
  };
  for (std::int64_t i = 0; i < count; ++i) {
    table[i].first_candidate = copy_of(i << launch.stretch_shift);
    table[i].candidates =
        copy_of(((i + 1) << launch.stretch_shift) - 1) + 1 - table[i].first_candidate;
  }
  return launch;
}

}  // namespace haloark::detail
