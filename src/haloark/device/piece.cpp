#include "haloark/device/piece.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace haloark::detail {
namespace {

struct Axis {
  std::int64_t extent;
  std::int64_t to_stride;
  std::int64_t from_stride;

  /// What one step costs. Any stride beyond a cache line costs a whole line.
  std::pair<std::int64_t, std::int64_t> cost() const {
    constexpr std::int64_t line = 64;
    return {std::min(to_stride, line) + std::min(from_stride, line), to_stride + from_stride};
  }
};

void append(Piece& piece, const Axis& axis) {
  piece.extents[piece.axes] = axis.extent;
  piece.to_strides[piece.axes] = axis.to_stride;
  piece.from_strides[piece.axes] = axis.from_stride;
  ++piece.axes;
}

/// Lengthens the run or the outermost axis so far, if `axis` merely continues it on both sides.
bool merge(Piece& piece, const Axis& axis) {
  if (axis.to_stride == piece.run_bytes && axis.from_stride == piece.run_bytes) {
    piece.run_bytes *= axis.extent;
    return true;
  }
  const int last = piece.axes - 1;
  if (last < (piece.lists.any() ? 1 : 0)) return false;
  if (axis.to_stride != piece.to_strides[last] * piece.extents[last]) return false;
  if (axis.from_stride != piece.from_strides[last] * piece.extents[last]) return false;
  piece.extents[last] *= axis.extent;
  return true;
}

}  // namespace

Piece copy_piece(const Descriptor& to, const Descriptor& from, const RowLists& lists) {
  Piece piece{.to = to.data, .from = from.data, .run_bytes = to.element.bytes(), .lists = lists};

  std::array<Axis, max_rank> cheapest_first{};
  int count = 0;
  for (int i = 0; i < to.rank; ++i) {
    const Axis axis{to.extents[i], to.strides[i], from.strides[i]};
    if (i == 0 && lists.any()) {
      append(piece, axis);
    } else if (axis.extent != 1) {
      int slot = count++;
      for (; slot > 0 && axis.cost() < cheapest_first[slot - 1].cost(); --slot) {
        cheapest_first[slot] = cheapest_first[slot - 1];
      }
      cheapest_first[slot] = axis;
    }
  }
  for (int i = 0; i < count; ++i) {
    if (!merge(piece, cheapest_first[i])) append(piece, cheapest_first[i]);
  }

  auto bits = reinterpret_cast<std::intptr_t>(piece.to) |
              reinterpret_cast<std::intptr_t>(piece.from) | piece.run_bytes;
  for (int i = 0; i < piece.axes; ++i) bits |= piece.to_strides[i] | piece.from_strides[i];
  piece.word_bytes = static_cast<std::uint8_t>(word_dividing(bits));
  return piece;
}

Piece add_piece(const Descriptor& to, const Descriptor& from) {
  Piece piece = copy_piece(to, from);
  const bool floating = to.element.number == Number::floating;
  piece.combine = floating ? Combine::add_floating : Combine::add_integer;
  piece.word_bytes = to.element.scalar_bytes;
  return piece;
}

}  // namespace haloark::detail
