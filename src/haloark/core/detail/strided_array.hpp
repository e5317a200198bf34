#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "haloark/core/box.hpp"
#include "haloark/core/detail/arithmetic.hpp"
#include "haloark/core/detail/lanes.hpp"
#include "haloark/core/element.hpp"

namespace haloark::detail {

inline constexpr int max_rank = 4;
/// A field has three axes in space and three of components. No kernel sees more than `max_rank`.
inline constexpr int max_view_rank = 6;

/// An Archive writes whole Views of every rank that Kokkos has.
inline constexpr int max_object_rank = 8;

/// Who can read some memory.
enum class Place : std::uint8_t { host, device, shared };

template <int Axes>
struct BasicStridedArray {
  std::byte* data = nullptr;
  std::array<std::int64_t, Axes> extents = shape();
  std::array<std::int64_t, Axes> strides{};  // in bytes
  ElementType element;
  int rank = 1;
  Place place = Place::host;
  bool writable = true;
  bool mirrored = false;  // a DualView keeps a copy on the host
  Lanes lanes{};          // along axis 0

  bool is_slice() const { return lanes.gap != 0; }

  /// A row is all the elements that share a first index, such as one particle's velocity.
  std::int64_t row_bytes() const {
    std::int64_t product = element.bytes();
    for (int axis = 1; axis < Axes; ++axis) product *= extents[axis];
    return product;
  }
  std::int64_t bytes() const { return extents[0] * row_bytes(); }

  /// Keeps `count` indices of one axis, from `first` on.
  void narrow(int axis, std::int64_t first, std::int64_t count) {
    data += first * strides[axis];
    if (axis == 0 && is_slice()) data += lanes.start_at(first);
    extents[axis] = count;
  }

  /// These extents, and 1 for the other axes.
  template <class... Extent>
  static constexpr std::array<std::int64_t, Axes> shape(Extent... first) {
    std::array<std::int64_t, Axes> all{static_cast<std::int64_t>(first)...};
    for (std::size_t axis = sizeof...(first); axis < Axes; ++axis) all[axis] = 1;
    return all;
  }

  friend bool operator==(const BasicStridedArray&, const BasicStridedArray&) = default;
};

/// What a View becomes at a public call. Everything beneath is compiled once, for all Views.
using StridedArray = BasicStridedArray<max_view_rank>;
using AnyRankArray = BasicStridedArray<max_object_rank>;

/// The same array, with room for more axes.
template <int To, int From>
BasicStridedArray<To> with_axes(const BasicStridedArray<From>& array) {
  BasicStridedArray<To> wider{.data = array.data,
                              .element = array.element,
                              .rank = array.rank,
                              .place = array.place,
                              .writable = array.writable,
                              .mirrored = array.mirrored,
                              .lanes = array.lanes};
  for (int axis = 0; axis < From; ++axis) {
    wider.extents[axis] = array.extents[axis];
    wider.strides[axis] = array.strides[axis];
  }
  return wider;
}

inline StridedArray rows(StridedArray array, std::int64_t first, std::int64_t count) {
  array.narrow(0, first, count);
  return array;
}

/// The part of `array` that `box` names on its first axes.
template <int Dim>
StridedArray within(StridedArray array, const Box<Dim>& box) {
  for (int axis = 0; axis < Dim; ++axis) array.narrow(axis, box.lo[axis], box.extent(axis));
  return array;
}

/// The first three axes, from the slowest to the fastest.
using AxisOrder = std::array<int, 3>;
inline constexpr AxisOrder last_fastest{0, 1, 2};
inline constexpr AxisOrder first_fastest{2, 1, 0};

/// How an array lies in an Archive or a file. The default is last index fastest.
struct DenseLayout {
  AxisOrder order = last_fastest;
  bool planar = false;  // the further axes, such as a field's components, are slowest
  /// If not 0, rows are this many bytes apart, and other arrays' rows lie between them.
  std::int64_t row_pitch = 0;
};

/// An array of the same shape at `data`, without gaps.
template <int Axes>
BasicStridedArray<Axes> dense(BasicStridedArray<Axes> shape, std::byte* data,
                              const DenseLayout& layout = {}) {
  shape.data = data;
  shape.lanes = {};
  std::int64_t stride = shape.element.bytes();
  const auto next = [&](int axis) {
    shape.strides[axis] = stride;
    stride *= shape.extents[axis];
  };
  const auto further_axes = [&] {
    for (int axis = shape.rank - 1; axis >= 3; --axis) next(axis);
  };
  if (!layout.planar) further_axes();
  for (const int axis : {layout.order[2], layout.order[1], layout.order[0]}) next(axis);
  if (layout.planar) further_axes();
  if (layout.row_pitch > 0) shape.strides[0] = layout.row_pitch;
  return shape;
}

/// An array of the same shape, all of whose elements are the one at `data`.
inline StridedArray repeated(StridedArray shape, std::byte* data) {
  shape.data = data;
  shape.strides = {};
  shape.lanes = {};
  return shape;
}

}  // namespace haloark::detail
