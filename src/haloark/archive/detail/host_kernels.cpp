#include "haloark/archive/detail/host_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "haloark/archive/detail/combine.hpp"
#include "haloark/core/detail/arithmetic.hpp"

namespace haloark::detail {
namespace {

// The type and length of a run are chosen once a copy, so that the loops below have no branches
// and short runs become single instructions. A length of 0 means "known at run time".

template <std::int64_t Bytes>
struct AssignRun {
  static constexpr std::int64_t last_byte = Bytes > 8 ? Bytes - 1 : 0;

  static void run(std::byte* to, const std::byte* from, std::int64_t bytes) {
    std::memcpy(to, from, Bytes > 0 ? Bytes : bytes);
  }
};

template <class Rule, std::int64_t Count>
struct CombineRun {
  static constexpr std::int64_t last_byte = 0;

  static void run(std::byte* to, const std::byte* from, std::int64_t bytes) {
    using Scalar = typename Rule::Scalar;
    auto* __restrict results = reinterpret_cast<Scalar*>(to);
    const auto* __restrict terms = reinterpret_cast<const Scalar*>(from);
    const std::int64_t count = Count > 0 ? Count : bytes / std::int64_t{sizeof(Scalar)};
    for (std::int64_t i = 0; i < count; ++i) results[i] = Rule::of(results[i], terms[i]);
  }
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

  /// A scattered run may straddle two cache lines.
  template <int for_writing, std::int64_t last_byte>
  void prefetch(const std::byte* data, std::int64_t k) const {
    const std::byte* const run = data + (*this)(k);
    __builtin_prefetch(run, for_writing);
    if constexpr (!std::is_void_v<Entry> && last_byte > 0)
      __builtin_prefetch(run + last_byte, for_writing);
  }
};

template <class Run, class ToEntry, class FromEntry>
void sweep_listed(const StridedCopy& copy) {
  const Rows<ToEntry> to_row{copy.to_list, copy.list_stride, copy.to_strides[0]};
  const Rows<FromEntry> from_row{copy.from_list, copy.list_stride, copy.from_strides[0]};
  for_each_line<1>(copy, [=, count = copy.extents[0], further = copy.later_entries,
                          bytes = copy.run_bytes](std::byte* to, const std::byte* from) {
    constexpr std::int64_t ahead = 48;
    std::int64_t k = 0;
    for (; k < std::min(count, count + further - ahead); ++k) {
      to_row.template prefetch<1, Run::last_byte>(to, k + ahead);
      from_row.template prefetch<0, Run::last_byte>(from, k + ahead);
      Run::run(to + to_row(k), from + from_row(k), bytes);
    }
    for (; k < count; ++k) Run::run(to + to_row(k), from + from_row(k), bytes);
  });
}

template <class Run, class Entry>
void assign_listed(const StridedCopy& copy) {
  if (copy.to_list == nullptr) return sweep_listed<Run, void, Entry>(copy);
  if (copy.from_list == nullptr) return sweep_listed<Run, Entry, void>(copy);
  sweep_listed<Run, Entry, Entry>(copy);
}

template <std::int64_t Bytes>
void assign_runs(const StridedCopy& copy) {
  using Run = AssignRun<Bytes>;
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
    default: return assign_runs<0>(copy);
  }
}

template <class Rule, std::int64_t Count>
void combine_runs(const StridedCopy& copy) {
  using Run = CombineRun<Rule, Count>;
  if (copy.has_list()) return sweep_listed<Run, std::uint64_t, std::uint64_t>(copy);
  Count > 0 && copy.extents[0] == 2 ? sweep_pairs<Run>(copy) : sweep<Run>(copy);
}

template <class Rule>
void combine(const StridedCopy& copy) {
  using Scalar = typename Rule::Scalar;
  if constexpr (std::is_floating_point_v<Scalar> && std::is_same_v<Rule, Add<Scalar>>) {
    switch (copy.run_bytes) {
      case 1 * sizeof(Scalar): return combine_runs<Rule, 1>(copy);
      case 2 * sizeof(Scalar): return combine_runs<Rule, 2>(copy);
      case 3 * sizeof(Scalar): return combine_runs<Rule, 3>(copy);
      default: break;
    }
  }
  combine_runs<Rule, 0>(copy);
}

void move(const StridedCopy& copy) {
  if (copy.combine == Combine::assign) return assign(copy);
  with_rule(copy, [&]<class Rule>(Rule /*rule*/) { combine<Rule>(copy); });
}

/// Keeps `count` steps along one axis, from `first` on.
StridedCopy narrowed(StridedCopy copy, int axis, std::int64_t first, std::int64_t count) {
  const auto skip = [&](auto*& data, std::int64_t stride, const std::byte*& list) {
    if (axis == 0 && list != nullptr) {
      list += first * copy.list_stride;
    } else {
      data += first * stride;
    }
  };
  skip(copy.to, copy.to_strides[axis], copy.to_list);
  skip(copy.from, copy.from_strides[axis], copy.from_list);
  if (axis == 0) copy.later_entries += copy.extents[0] - first - count;
  copy.extents[axis] = count;
  return copy;
}

/// Cuts the outermost axis that has enough steps for every share, or else the runs.
StridedCopy share_of(StridedCopy copy, int share, int shares) {
  int axis = copy.axes - 1;
  while (axis > 0 && copy.extents[axis] < std::int64_t{4} * shares) --axis;
  const std::int64_t words = copy.run_bytes / copy.word_bytes;
  const bool cut_runs =
      axis < 0 || (axis == 0 && copy.extents[0] < std::min<std::int64_t>(shares, words));

  const std::int64_t total = cut_runs ? words : copy.extents[axis];
  const std::int64_t first = share_start(total, shares, share);
  const std::int64_t count = share_start(total, shares, share + 1) - first;
  if (!cut_runs) return narrowed(copy, axis, first, count);
  copy.to += first * copy.word_bytes;
  copy.from += first * copy.word_bytes;
  copy.run_bytes = count * copy.word_bytes;
  return copy;
}

/// How many of the first copies move the same rows, as the attributes of some particles do.
std::size_t same_rows(std::span<const StridedCopy> copies) {
  const StridedCopy& first = copies.front();
  const auto other = std::ranges::find_if(copies, [&](const StridedCopy& copy) {
    return copy.to_list != first.to_list || copy.from_list != first.from_list ||
           copy.extents[0] != first.extents[0];
  });
  return other - copies.begin();
}

/// A tile of rows goes through all the copies while its list and its packed rows are in cache.
void move_in_tiles(std::span<const StridedCopy> copies, int share, int shares) {
  constexpr std::int64_t tile = 256;
  const std::int64_t end = share_start(copies.front().extents[0], shares, share + 1);
  for (auto first = share_start(copies.front().extents[0], shares, share); first < end;
       first += tile) {
    for (const StridedCopy& copy : copies)
      move(narrowed(copy, 0, first, std::min(tile, end - first)));
  }
}

}  // namespace

void move_on_host(std::span<const StridedCopy> copies, int share, int shares) {
  while (!copies.empty()) {
    const StridedCopy& copy = copies.front();
    std::size_t done = 1;
    if (copy.has_list()) {
      done = same_rows(copies);
      move_in_tiles(copies.first(done), share, shares);
    } else if (shares == 1) {
      move(copy);
    } else {
      move(share_of(copy, share, shares));
    }
    copies = copies.subspan(done);
  }
}

int worthwhile_shares(std::span<const StridedCopy> copies) {
  constexpr std::int64_t least_share_bytes = 16 << 10;
  std::int64_t bytes = 0;
  for (const StridedCopy& copy : copies) bytes += copy.bytes();
  return static_cast<int>(std::clamp<std::int64_t>(bytes / least_share_bytes, 1, 1 << 16));
}

}  // namespace haloark::detail
