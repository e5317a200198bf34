#include "haloark/device/host_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "haloark/device/combine.hpp"
#include "haloark/plan/grid.hpp"

namespace haloark::detail {
namespace {

// The type and length of a run are chosen once a piece, so that the loops below have no branches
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
void for_each_line(const Piece& piece, const Line& line) {
  const std::int64_t count = first == 1 ? piece.extents[1] : 1;
  for (std::int64_t i = 0; i < piece.extents[3]; ++i) {
    for (std::int64_t j = 0; j < piece.extents[2]; ++j) {
      std::byte* const to = piece.to + i * piece.to_strides[3] + j * piece.to_strides[2];
      const std::byte* const from =
          piece.from + i * piece.from_strides[3] + j * piece.from_strides[2];
      for (std::int64_t k = 0; k < count; ++k)
        line(to + k * piece.to_strides[1], from + k * piece.from_strides[1]);
    }
  }
}

// The sweeps capture copies, since a store through std::byte* makes the compiler reload the piece.

template <class Run>
void sweep(const Piece& piece) {
  for_each_line<1>(
      piece, [count = piece.extents[0], bytes = piece.run_bytes, to_step = piece.to_strides[0],
              from_step = piece.from_strides[0]](std::byte* to, const std::byte* from) {
        for (std::int64_t k = 0; k < count; ++k)
          Run::run(to + k * to_step, from + k * from_step, bytes);
      });
}

/// For two runs a row, such as the faces at both its ends.
template <class Run>
void sweep_pairs(const Piece& piece) {
  for_each_line<2>(piece,
                   [count = piece.extents[1], bytes = piece.run_bytes, to_gap = piece.to_strides[0],
                    from_gap = piece.from_strides[0], to_step = piece.to_strides[1],
                    from_step = piece.from_strides[1]](std::byte* to, const std::byte* from) {
                     for (std::int64_t k = 0; k < count; ++k) {
                       Run::run(to + k * to_step, from + k * from_step, bytes);
                       Run::run(to + k * to_step + to_gap, from + k * from_step + from_gap, bytes);
                     }
                   });
}

/// The offset of row k on one side of a piece. Entry is void where that side has no list.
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
void sweep_listed(const Piece& piece) {
  const Rows<ToEntry> to_row{piece.lists.to, piece.lists.stride, piece.to_strides[0]};
  const Rows<FromEntry> from_row{piece.lists.from, piece.lists.stride, piece.from_strides[0]};
  for_each_line<1>(piece, [=, count = piece.extents[0], further = piece.lists.further,
                           bytes = piece.run_bytes](std::byte* to, const std::byte* from) {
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
void assign_listed(const Piece& piece) {
  if (piece.lists.to == nullptr) return sweep_listed<Run, void, Entry>(piece);
  if (piece.lists.from == nullptr) return sweep_listed<Run, Entry, void>(piece);
  sweep_listed<Run, Entry, Entry>(piece);
}

template <std::int64_t Bytes>
void assign_runs(const Piece& piece) {
  using Run = AssignRun<Bytes>;
  if (!piece.lists.any())
    return piece.extents[0] == 2 ? sweep_pairs<Run>(piece) : sweep<Run>(piece);
  piece.lists.wide ? assign_listed<Run, std::uint64_t>(piece)
                   : assign_listed<Run, std::uint32_t>(piece);
}

void assign(const Piece& piece) {
  if (piece.axes == 0) return AssignRun<0>::run(piece.to, piece.from, piece.run_bytes);
  switch (piece.run_bytes) {
    case 1: return assign_runs<1>(piece);
    case 2: return assign_runs<2>(piece);
    case 4: return assign_runs<4>(piece);
    case 8: return assign_runs<8>(piece);
    case 12: return assign_runs<12>(piece);
    case 16: return assign_runs<16>(piece);
    case 24: return assign_runs<24>(piece);
    case 32: return assign_runs<32>(piece);
    default: return assign_runs<0>(piece);
  }
}

template <class Rule, std::int64_t Count>
void combine_runs(const Piece& piece) {
  using Run = CombineRun<Rule, Count>;
  if (piece.lists.any()) return sweep_listed<Run, std::uint64_t, std::uint64_t>(piece);
  Count > 0 && piece.extents[0] == 2 ? sweep_pairs<Run>(piece) : sweep<Run>(piece);
}

template <class Rule>
void combine(const Piece& piece) {
  using Scalar = typename Rule::Scalar;
  if constexpr (std::is_floating_point_v<Scalar> && std::is_same_v<Rule, Add<Scalar>>) {
    switch (piece.run_bytes) {
      case 1 * sizeof(Scalar): return combine_runs<Rule, 1>(piece);
      case 2 * sizeof(Scalar): return combine_runs<Rule, 2>(piece);
      case 3 * sizeof(Scalar): return combine_runs<Rule, 3>(piece);
      default: break;
    }
  }
  combine_runs<Rule, 0>(piece);
}

void move(const Piece& piece) {
  if (piece.combine == Combine::assign) return assign(piece);
  with_rule(piece, [&]<class Rule>(Rule /*rule*/) { combine<Rule>(piece); });
}

/// Keeps `count` steps along one axis, from `first` on.
Piece narrowed(Piece piece, int axis, std::int64_t first, std::int64_t count) {
  const auto skip = [&](auto*& data, std::int64_t stride, const std::byte*& list) {
    if (axis == 0 && list != nullptr) {
      list += first * piece.lists.stride;
    } else {
      data += first * stride;
    }
  };
  skip(piece.to, piece.to_strides[axis], piece.lists.to);
  skip(piece.from, piece.from_strides[axis], piece.lists.from);
  if (axis == 0) piece.lists.further += piece.extents[0] - first - count;
  piece.extents[axis] = count;
  return piece;
}

/// Cuts the outermost axis that has enough steps for every share, or else the runs.
Piece share_of(Piece piece, int share, int shares) {
  int axis = piece.axes - 1;
  while (axis > 0 && piece.extents[axis] < std::int64_t{4} * shares) --axis;
  const std::int64_t words = piece.run_bytes / piece.word_bytes;
  const bool cut_runs =
      axis < 0 || (axis == 0 && piece.extents[0] < std::min<std::int64_t>(shares, words));

  const std::int64_t total = cut_runs ? words : piece.extents[axis];
  const std::int64_t first = share_start(total, shares, share);
  const std::int64_t count = share_start(total, shares, share + 1) - first;
  if (!cut_runs) return narrowed(piece, axis, first, count);
  piece.to += first * piece.word_bytes;
  piece.from += first * piece.word_bytes;
  piece.run_bytes = count * piece.word_bytes;
  return piece;
}

/// How many of the first pieces move the same rows, as the attributes of some particles do.
std::size_t same_rows(std::span<const Piece> pieces) {
  const Piece& first = pieces.front();
  const auto other = std::ranges::find_if(pieces, [&](const Piece& piece) {
    return piece.lists.to != first.lists.to || piece.lists.from != first.lists.from ||
           piece.extents[0] != first.extents[0];
  });
  return other - pieces.begin();
}

/// A tile of rows goes through all the pieces while its list and its parcels are in cache.
void move_in_tiles(std::span<const Piece> pieces, int share, int shares) {
  constexpr std::int64_t tile = 256;
  const std::int64_t end = share_start(pieces.front().extents[0], shares, share + 1);
  for (auto first = share_start(pieces.front().extents[0], shares, share); first < end;
       first += tile) {
    for (const Piece& piece : pieces) move(narrowed(piece, 0, first, std::min(tile, end - first)));
  }
}

}  // namespace

void move_on_host(std::span<const Piece> pieces, int share, int shares) {
  while (!pieces.empty()) {
    const Piece& piece = pieces.front();
    std::size_t done = 1;
    if (piece.lists.any()) {
      done = same_rows(pieces);
      move_in_tiles(pieces.first(done), share, shares);
    } else if (shares == 1) {
      move(piece);
    } else {
      move(share_of(piece, share, shares));
    }
    pieces = pieces.subspan(done);
  }
}

int worthwhile_shares(std::span<const Piece> pieces) {
  constexpr std::int64_t least_share_bytes = 16 << 10;
  std::int64_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.bytes();
  return static_cast<int>(std::clamp<std::int64_t>(bytes / least_share_bytes, 1, 1 << 16));
}

}  // namespace haloark::detail
