#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "haloark/core/box.hpp"
#include "haloark/core/element.hpp"

namespace haloark::detail {

inline constexpr int max_rank = 4;
/// A field's View may have an index for its blocks too, which no kernel sees.
inline constexpr int max_view_rank = 5;

/// Who can read a piece of memory.
enum class Place : std::uint8_t { host, device, shared };

/// What a View becomes at a public call. Everything beneath is compiled once, for all Views.
struct Descriptor {
  std::byte* data = nullptr;
  std::array<std::int64_t, max_view_rank> extents{1, 1, 1, 1, 1};
  std::array<std::int64_t, max_view_rank> strides{};  // in bytes
  ElementType element;
  int rank = 1;
  Place place = Place::host;
  bool writable = true;
  bool mirrored = false;  // a DualView keeps a copy on the host

  /// A row is all the elements that share a first index: one particle's share of an attribute.
  std::int64_t row_bytes() const {
    return element.bytes() * extents[1] * extents[2] * extents[3] * extents[4];
  }
  std::int64_t bytes() const { return extents[0] * row_bytes(); }

  /// Keeps `count` indices of one axis, from `first` on.
  void narrow(int axis, std::int64_t first, std::int64_t count) {
    data += first * strides[axis];
    extents[axis] = count;
  }

  friend bool operator==(const Descriptor&, const Descriptor&) = default;
};

inline Descriptor rows(Descriptor array, std::int64_t first, std::int64_t count) {
  array.narrow(0, first, count);
  return array;
}

/// The part of `array` that `box` names on its first axes.
template <int Dim>
Descriptor within(Descriptor array, const Box<Dim>& box) {
  for (int axis = 0; axis < Dim; ++axis) array.narrow(axis, box.lo[axis], box.extent(axis));
  return array;
}

/// An array of the same shape, without gaps and last index fastest, at `data`.
inline Descriptor dense(Descriptor shape, std::byte* data) {
  shape.data = data;
  std::int64_t stride = shape.element.bytes();
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    shape.strides[axis] = stride;
    stride *= shape.extents[axis];
  }
  return shape;
}

/// The widest word, of at most 16 bytes, that divides an address, stride or size.
constexpr int word_dividing(std::uint64_t number) {
  number |= 16U;
  return static_cast<int>(number & (~number + 1));
}

constexpr std::size_t round_up(std::size_t number, std::size_t multiple) {
  return (number + multiple - 1) / multiple * multiple;
}

}  // namespace haloark::detail
