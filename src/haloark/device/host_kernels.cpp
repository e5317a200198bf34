#include "haloark/device/host_kernels.hpp"

#include <algorithm>
#include <cstring>

#include "haloark/plan/partition.hpp"

namespace haloark::detail {
namespace {

// The type and length of a run are chosen once a piece, so that the loops below have no branches
// and short runs become single instructions. A length of 0 means "known at run time".

template <std::int64_t Bytes>
struct Assign {
  static void run(std::byte* to, const std::byte* from, std::int64_t bytes) {
    std::memcpy(to, from, Bytes > 0 ? Bytes : bytes);
  }
};

template <class Scalar, std::int64_t Count>
struct Add {
  static void run(std::byte* to, const std::byte* from, std::int64_t bytes) {
    auto* __restrict sums = reinterpret_cast<Scalar*>(to);
    const auto* __restrict terms = reinterpret_cast<const Scalar*>(from);
    const std::int64_t count = Count > 0 ? Count : bytes / std::int64_t{sizeof(Scalar)};
    for (std::int64_t i = 0; i < count; ++i) sums[i] += terms[i];
  }
};

struct InOrder {
  static constexpr bool predictable = true;
  std::int64_t operator()(std::int64_t k) const { return k; }
};

template <class Entry>
struct Listed {
  static constexpr bool predictable = false;

  const std::byte* list;
  std::int64_t stride;

  std::int64_t operator()(std::int64_t k) const {
    return static_cast<std::int64_t>(*reinterpret_cast<const Entry*>(list + k * stride));
  }
};

template <class Run, class ToRow = InOrder, class FromRow = InOrder>
void sweep(const Piece& piece, ToRow to_row = {}, FromRow from_row = {}) {
  // Copies, since a store through std::byte* would make the compiler reload the piece.
  const std::int64_t count = piece.extents[0];
  const std::int64_t bytes = piece.run_bytes;
  const std::int64_t to_step = piece.to_strides[0];
  const std::int64_t from_step = piece.from_strides[0];

  const Box3 lines{{}, {piece.extents[3], piece.extents[2], piece.extents[1]}};
  const Index3 to_strides{piece.to_strides[3], piece.to_strides[2], piece.to_strides[1]};
  const Index3 from_strides{piece.from_strides[3], piece.from_strides[2], piece.from_strides[1]};
  for_each_index(lines, [=, &piece](const Index3& line) {
    std::byte* const to = piece.to + dot(line, to_strides);
    const std::byte* const from = piece.from + dot(line, from_strides);
    std::int64_t k = 0;
    if constexpr (!ToRow::predictable || !FromRow::predictable) {
      constexpr std::int64_t ahead = 48;
      for (; k + ahead < count; ++k) {
        if (!ToRow::predictable) __builtin_prefetch(to + to_row(k + ahead) * to_step, 1);
        if (!FromRow::predictable) __builtin_prefetch(from + from_row(k + ahead) * from_step);
        Run::run(to + to_row(k) * to_step, from + from_row(k) * from_step, bytes);
      }
    }
    for (; k < count; ++k) {
      Run::run(to + to_row(k) * to_step, from + from_row(k) * from_step, bytes);
    }
  });
}

template <class Run, class Entry>
void sweep_listed(const Piece& piece) {
  const Listed<Entry> to{piece.lists.to, piece.lists.stride};
  const Listed<Entry> from{piece.lists.from, piece.lists.stride};
  if (to.list == nullptr) return sweep<Run>(piece, InOrder{}, from);
  if (from.list == nullptr) return sweep<Run>(piece, to);
  sweep<Run>(piece, to, from);
}

template <std::int64_t Bytes>
void assign_runs(const Piece& piece) {
  if (!piece.lists.any()) return sweep<Assign<Bytes>>(piece);
  if (piece.lists.wide) return sweep_listed<Assign<Bytes>, std::uint64_t>(piece);
  sweep_listed<Assign<Bytes>, std::uint32_t>(piece);
}

void assign(const Piece& piece) {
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

template <class Scalar>
void add_runs(const Piece& piece) {
  switch (piece.run_bytes / piece.word_bytes) {
    case 1: return sweep<Add<Scalar, 1>>(piece);
    case 2: return sweep<Add<Scalar, 2>>(piece);
    case 3: return sweep<Add<Scalar, 3>>(piece);
    default: return sweep<Add<Scalar, 0>>(piece);
  }
}

void move(const Piece& piece) {
  switch (piece.combine) {
    case Combine::assign: return assign(piece);
    case Combine::add_floating:
      return piece.word_bytes == 8 ? add_runs<double>(piece) : add_runs<float>(piece);
    case Combine::add_integer: break;
  }
  // Unsigned sums give a signed type's bits too, and cannot overflow.
  switch (piece.word_bytes) {
    case 1: return sweep<Add<std::uint8_t, 0>>(piece);
    case 2: return sweep<Add<std::uint16_t, 0>>(piece);
    case 4: return add_runs<std::uint32_t>(piece);
    default: return add_runs<std::uint64_t>(piece);
  }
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
  if (cut_runs) {
    piece.to += first * piece.word_bytes;
    piece.from += first * piece.word_bytes;
    piece.run_bytes = count * piece.word_bytes;
    return piece;
  }
  const auto skip = [&](auto*& data, std::int64_t stride, const std::byte*& list) {
    if (axis == 0 && list != nullptr) {
      list += first * piece.lists.stride;
    } else {
      data += first * stride;
    }
  };
  skip(piece.to, piece.to_strides[axis], piece.lists.to);
  skip(piece.from, piece.from_strides[axis], piece.lists.from);
  piece.extents[axis] = count;
  return piece;
}

void move_whole(const Piece& piece) {
  if (piece.axes == 0 && piece.combine == Combine::assign) {
    std::memcpy(piece.to, piece.from, piece.run_bytes);
  } else {
    move(piece);
  }
}

}  // namespace

void move_on_host(std::span<const Piece> pieces, int share, int shares) {
  for (const Piece& piece : pieces) {
    if (shares == 1) {
      move_whole(piece);
    } else {
      move_whole(share_of(piece, share, shares));
    }
  }
}

int worthwhile_shares(std::span<const Piece> pieces) {
  constexpr std::int64_t least_share_bytes = 16 << 10;
  std::int64_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.bytes();
  return static_cast<int>(std::clamp<std::int64_t>(bytes / least_share_bytes, 1, 1 << 16));
}

}  // namespace haloark::detail
