#include "haloark/archive/detail/host_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "haloark/archive/detail/combine.hpp"
#include "haloark/archive/detail/host_sync.hpp"
#include "haloark/core/detail/arithmetic.hpp"

namespace haloark::detail {
namespace {

// The type and length of a run are chosen once a copy, so that the loops below have no branches
// and short runs become single instructions. A length of 0 means "known at run time".

template <std::int64_t Bytes>
struct AssignRun {
  static constexpr bool may_straddle = Bytes == 0 || Bytes > 8;  // two cache lines

  static void run(std::byte* to, const std::byte* from, std::int64_t bytes) {
    std::memcpy(to, from, Bytes > 0 ? Bytes : bytes);
  }
};

template <class Rule, std::int64_t Count>
struct CombineRun {
  static constexpr bool may_straddle = false;

  static void run(std::byte* to, const std::byte* from, std::int64_t bytes) {
    using Scalar = typename Rule::Scalar;
    auto* __restrict results = reinterpret_cast<Scalar*>(to);
    const auto* __restrict terms = reinterpret_cast<const Scalar*>(from);
    const std::int64_t count = Count > 0 ? Count : bytes / std::int64_t{sizeof(Scalar)};
    for (std::int64_t i = 0; i < count; ++i) results[i] = Rule::of(results[i], terms[i]);
  }
};

template <class Rule>
struct Negated {
  using Scalar = typename Rule::Scalar;
  static Scalar of(Scalar a, Scalar b) { return Rule::of(a, negative(b)); }
};

/// Calls `line(to, from)` for each step along the axes from `first` on, which is 1 or 2.
template <int first, class Line>
void for_each_line(const StridedCopy& copy, const Line& line) {
  const std::int64_t count = first == 1 ? copy.extents[1] : 1;
  for (std::int64_t i = 0; i < copy.extents[3]; ++i) {
    for (std::int64_t j = 0; j < copy.extents[2]; ++j) {
      std::byte* const to = copy.to + i * copy.to_strides[3] + j * copy.to_strides[2];
      const std::byte* const from = copy.from + i * copy.from_strides[3] + j * copy.from_strides[2];
      for (std::int64_t k = 0; k < count; ++k)
        line(to + k * copy.to_strides[1], from + k * copy.from_strides[1]);
    }
  }
}

// The sweeps capture by value, since a store through std::byte* makes the compiler reload the copy.

template <class Run>
void sweep(const StridedCopy& copy) {
  for_each_line<1>(copy,
                   [count = copy.extents[0], bytes = copy.run_bytes, to_step = copy.to_strides[0],
                    from_step = copy.from_strides[0]](std::byte* to, const std::byte* from) {
                     for (std::int64_t k = 0; k < count; ++k)
                       Run::run(to + k * to_step, from + k * from_step, bytes);
                   });
}

/// Moves two runs a row, such as the faces at both its ends.
template <class Run>
void sweep_pairs(const StridedCopy& copy) {
  for_each_line<2>(copy,
                   [count = copy.extents[1], bytes = copy.run_bytes, to_gap = copy.to_strides[0],
                    from_gap = copy.from_strides[0], to_step = copy.to_strides[1],
                    from_step = copy.from_strides[1]](std::byte* to, const std::byte* from) {
                     for (std::int64_t k = 0; k < count; ++k) {
                       Run::run(to + k * to_step, from + k * from_step, bytes);
                       Run::run(to + k * to_step + to_gap, from + k * from_step + from_gap, bytes);
                     }
                   });
}

/// The offset of row k on one side of a copy. Entry is void where that side has no list.
template <class Entry>
struct Rows {
  const std::byte* list;
  std::int64_t list_stride;
  std::int64_t row_stride;

  std::int64_t operator()(std::int64_t k) const {
    if constexpr (!std::is_void_v<Entry>)
      k = static_cast<std::int64_t>(*reinterpret_cast<const Entry*>(list + k * list_stride));
    return k * row_stride;
  }

  template <int for_writing, bool may_straddle>
  void prefetch(const std::byte* data, std::int64_t k, std::int64_t bytes) const {
    const std::byte* const run = data + (*this)(k);
    __builtin_prefetch(run, for_writing);
    if constexpr (!std::is_void_v<Entry> && may_straddle)
      __builtin_prefetch(run + bytes - 1, for_writing);
  }
};

/// The same on a side that may be a slice, and may have a list.
struct SliceRows {
  IndexList list;
  std::int64_t row_stride;
  Lanes lanes;

  std::int64_t operator()(std::int64_t k) const {
    if (list.entries != nullptr) k = static_cast<std::int64_t>(list[k]);
    return k * row_stride + lanes.gaps_before(k);
  }

  template <int for_writing, bool /*may_straddle*/>
  void prefetch(const std::byte* data, std::int64_t k, std::int64_t /*bytes*/) const {
    __builtin_prefetch(data + (*this)(k), for_writing);
  }
};

template <class Run, class ToRows, class FromRows>
void sweep_rows(const StridedCopy& copy, ToRows to_row, FromRows from_row) {
  for_each_line<1>(copy, [=, count = copy.extents[0], further = copy.later_entries,
                          bytes = copy.run_bytes](std::byte* to, const std::byte* from) {
    constexpr std::int64_t ahead = 48;
    std::int64_t k = 0;
    for (; k < std::min(count, count + further - ahead); ++k) {
      to_row.template prefetch<1, Run::may_straddle>(to, k + ahead, bytes);
      from_row.template prefetch<0, Run::may_straddle>(from, k + ahead, bytes);
      Run::run(to + to_row(k), from + from_row(k), bytes);
    }
    for (; k < count; ++k) Run::run(to + to_row(k), from + from_row(k), bytes);
  });
}

template <class Run, class ToEntry, class FromEntry>
void sweep_listed(const StridedCopy& copy) {
  sweep_rows<Run>(copy, Rows<ToEntry>{copy.to_list, copy.list_stride, copy.to_strides[0]},
                  Rows<FromEntry>{copy.from_list, copy.list_stride, copy.from_strides[0]});
}

template <class Run>
void sweep_slice(const StridedCopy& copy) {
  const auto list = [&](const std::byte* entries) {
    return IndexList{entries, copy.list_stride, copy.extents[0], copy.wide_lists};
  };
  sweep_rows<Run>(copy, SliceRows{list(copy.to_list), copy.to_strides[0], copy.to_lanes},
                  SliceRows{list(copy.from_list), copy.from_strides[0], copy.from_lanes});
}

template <class Run, class Entry>
void assign_listed(const StridedCopy& copy) {
  if (copy.to_list == nullptr) return sweep_listed<Run, void, Entry>(copy);
  if (copy.from_list == nullptr) return sweep_listed<Run, Entry, void>(copy);
  sweep_listed<Run, Entry, Entry>(copy);
}

// Out of line, each of these saves only the registers that it needs.
template <std::int64_t Bytes>
[[gnu::noinline]] void assign_runs(const StridedCopy& copy) {
  using Run = AssignRun<Bytes>;
  if (copy.has_slice()) return sweep_slice<Run>(copy);
  if (!copy.has_list()) return copy.extents[0] == 2 ? sweep_pairs<Run>(copy) : sweep<Run>(copy);
  copy.wide_lists ? assign_listed<Run, std::uint64_t>(copy)
                  : assign_listed<Run, std::uint32_t>(copy);
}

void assign(const StridedCopy& copy) {
  if (copy.axes == 0) return AssignRun<0>::run(copy.to, copy.from, copy.run_bytes);
  switch (copy.run_bytes) {
    case 1: return assign_runs<1>(copy);
    case 2: return assign_runs<2>(copy);
    case 4: return assign_runs<4>(copy);
    case 8: return assign_runs<8>(copy);
    case 12: return assign_runs<12>(copy);
    case 16: return assign_runs<16>(copy);
    case 24: return assign_runs<24>(copy);
    case 32: return assign_runs<32>(copy);
    case 64: return assign_runs<64>(copy);
    default: return assign_runs<0>(copy);
  }
}

template <class Rule, std::int64_t Count>
void combine_runs(const StridedCopy& copy) {
  using Run = CombineRun<Rule, Count>;
  Count > 0 && copy.extents[0] == 2 ? sweep_pairs<Run>(copy) : sweep<Run>(copy);
}

template <class Rule>
[[gnu::noinline]] void combine(const StridedCopy& copy) {
  using Scalar = typename Rule::Scalar;
  if (copy.has_slice()) return sweep_slice<CombineRun<Rule, 0>>(copy);
  if (copy.negated) return sweep<CombineRun<Negated<Rule>, 0>>(copy);
  if constexpr (std::is_floating_point_v<Scalar> && std::is_same_v<Rule, Add<Scalar>>) {
    switch (copy.run_bytes) {
      case 1 * sizeof(Scalar): return combine_runs<Rule, 1>(copy);
      case 2 * sizeof(Scalar): return combine_runs<Rule, 2>(copy);
      case 3 * sizeof(Scalar): return combine_runs<Rule, 3>(copy);
      case 4 * sizeof(Scalar): return combine_runs<Rule, 4>(copy);
      default: break;
    }
  }
  combine_runs<Rule, 0>(copy);
}

void move(const StridedCopy& copy) {
  if (copy.combine == Combine::assign) return assign(copy);
  if (copy.combine == Combine::add && copy.number == Number::floating)
    return copy.word_bytes == 8 ? combine<Add<double>>(copy) : combine<Add<float>>(copy);
  const auto run = [&]<class Rule>(Rule /*rule*/) { combine<Rule>(copy); };
  if (copy.combine != Combine::replace) return with_rule(copy, run);
  copy.number == Number::floating ? with_floating<Replace>(copy.word_bytes, run)
                                  : with_unsigned<Replace>(copy.word_bytes, run);
}

/// Adds the entries of a listed sum from `first` to `end`, in order, at one step along the last two
/// axes.
template <class Run, class Entry>
void add_rows(std::span<const StridedCopy> terms, std::int64_t first, std::int64_t end,
              const Index3& step) {
  constexpr std::int64_t ahead = 32;
  const StridedCopy copy = terms.front();
  const auto offset = [step](const auto& strides) {
    return step[0] * strides[2] + step[1] * strides[3];
  };
  const Rows<Entry> to_row{copy.to_list, copy.list_stride, copy.to_strides[0]};
  const Rows<Entry> row_of{copy.to_list, copy.list_stride, 1};
  const Rows<Entry> source_of{copy.from_list, copy.list_stride, 1};
  for (std::int64_t k = first; k < end; ++k) {
    to_row.template prefetch<1, false>(copy.to, std::min(k + ahead, end - 1), 0);
    const std::int64_t source = source_of(k);
    const StridedCopy& term = terms[term_with(source, terms, 0, terms.size() - 1)];
    std::byte* const to =
        copy.to + to_row(k) + copy.to_lanes.gaps_before(row_of(k)) + offset(copy.to_strides);
    const std::byte* const from = term.from + source * term.from_strides[0] +
                                  term.from_lanes.gaps_before(source) + offset(term.from_strides);
    for (std::int64_t i = 0; i < copy.extents[1]; ++i)
      Run::run(to + i * copy.to_strides[1], from + i * term.from_strides[1], copy.run_bytes);
  }
}

void add_rows(std::span<const StridedCopy> terms, const Share& entries) {
  const StridedCopy& copy = terms.front();
  with_rule(copy, [&]<class Rule>(Rule /*rule*/) {
    using Run = CombineRun<Rule, 0>;
    const auto add = copy.wide_lists ? add_rows<Run, std::uint64_t> : add_rows<Run, std::uint32_t>;
    for_each_index({{}, {copy.extents[2], copy.extents[3], 1}}, [&](const Index3& step) {
      add(terms, entries.first, entries.first + entries.count, step);
    });
  });
}

constexpr std::int64_t tile_rows = 1024;

/// How many of the first copies move the attributes of the same particles: as many listed rows, or
/// rows that lie side by side.
std::size_t same_rows(std::span<const StridedCopy> copies) {
  const StridedCopy& first = copies.front();
  if (!first.has_list() && (first.extents[0] <= tile_rows || first.combine != Combine::assign))
    return 1;
  const auto other = std::ranges::find_if(copies.subspan(1), [&](const StridedCopy& copy) {
    const auto gap =
        reinterpret_cast<std::uintptr_t>(copy.from) - reinterpret_cast<std::uintptr_t>(first.from);
    return copy.extents[0] != first.extents[0] || copy.has_list() != first.has_list() ||
           (!copy.has_list() && gap >= static_cast<std::uintptr_t>(first.from_strides[0]));
  });
  return other - copies.begin();
}

/// A tile of rows goes through all the copies while its list and its packed rows are in cache.
void move_in_tiles(std::span<const StridedCopy> copies, int share, int shares) {
  const std::int64_t end = share_start(copies.front().extents[0], shares, share + 1);
  for (auto first = share_start(copies.front().extents[0], shares, share); first < end;
       first += tile_rows) {
    for (const StridedCopy& copy : copies)
      move(narrowed(copy, 0, first, std::min(tile_rows, end - first)));
  }
}

}  // namespace

void move_on_host(std::span<const StridedCopy> copies, int share, int shares) {
  while (!copies.empty()) {
    const StridedCopy& copy = copies.front();
    std::size_t done = 1;
    if (copy.syncs) {
      done = first_terms(copies).size();
      sync_on_host(copies.first(done), share, shares);
    } else if (copy.has_list() && copy.combine != Combine::assign) {
      done = first_terms(copies).size();
      add_rows(copies.first(done), share_of_entries(copy, share, shares));
    } else if (done = same_rows(copies); done > 1 || copy.has_list()) {
      move_in_tiles(copies.first(done), share, shares);
    } else if (shares == 1) {
      move(copy);
    } else {
      const auto [axis, first, count] = share_of(copy, share, shares);
      move(narrowed(copy, axis, first, count));
    }
    copies = copies.subspan(done);
  }
}

void move_on_host(const Executor& executor, Label label, std::span<const StridedCopy> copies) {
  constexpr std::int64_t least_share_bytes = 16 << 10;
  std::int64_t bytes = 0;
  for (const StridedCopy& copy : copies) bytes += copy.bytes();
  const int shares = executor.shares(bytes / least_share_bytes);
  executor.for_each_share(label, shares, [&](int share) { move_on_host(copies, share, shares); });
}

}  // namespace haloark::detail
