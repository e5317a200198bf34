#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "haloark/core/detail/macros.hpp"
#include "haloark/core/error.hpp"
#include "haloark/core/vector.hpp"

namespace haloark {

/// A position on a grid, or a number of cells along each axis.
template <int Dim>
using Index = Vector<std::int64_t, Dim>;

namespace detail {

template <int Dim>
HALOARK_INLINE constexpr void check_ratio([[maybe_unused]] const Index<Dim>& ratio) {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
  for (int axis = 0; axis < Dim; ++axis) {
    if (ratio[axis] < 1) throw Error("a Box's ratio must be at least 1 along each axis");
  }
#endif
}

}  // namespace detail

/// The indices i with `lo[axis] <= i[axis] < hi[axis]` on every axis.
template <int Dim>
struct Box {
  Index<Dim> lo{};
  Index<Dim> hi{};

  HALOARK_INLINE constexpr std::int64_t extent(int axis) const {
    return hi[axis] > lo[axis] ? hi[axis] - lo[axis] : 0;
  }

  /// The number of indices in the box.
  HALOARK_INLINE constexpr std::int64_t size() const {
    std::int64_t product = 1;
    for (int axis = 0; axis < Dim; ++axis) product *= extent(axis);
    return product;
  }

  HALOARK_INLINE constexpr bool empty() const { return size() == 0; }

  HALOARK_INLINE constexpr bool contains(const Index<Dim>& index) const {
    for (int axis = 0; axis < Dim; ++axis) {
      if (index[axis] < lo[axis] || index[axis] >= hi[axis]) return false;
    }
    return true;
  }

  /// The box with that many more layers on every side.
  HALOARK_INLINE constexpr Box grown(std::int64_t layers) const {
    return {lo - Index<Dim>::filled(layers), hi + Index<Dim>::filled(layers)};
  }

  /// The same cells on a grid that has `ratio` times as many along each axis.
  HALOARK_INLINE constexpr Box refined(const Index<Dim>& ratio) const {
    detail::check_ratio(ratio);
    return {lo * ratio, hi * ratio};
  }
  HALOARK_INLINE constexpr Box refined(std::integral auto ratio) const {
    return refined(Index<Dim>::filled(ratio));
  }

  /// The least box that covers these cells on a grid with 1 / `ratio` as many along each axis.
  /// On the host, both throw if a ratio is below 1.
  HALOARK_INLINE constexpr Box coarsened(const Index<Dim>& ratio) const {
    detail::check_ratio(ratio);
    Box coarse{lo / ratio, hi / ratio};
    for (int axis = 0; axis < Dim; ++axis) {
      if (lo[axis] % ratio[axis] < 0) --coarse.lo[axis];
      if (hi[axis] % ratio[axis] > 0) ++coarse.hi[axis];
      if (extent(axis) == 0) coarse.hi[axis] = coarse.lo[axis];
    }
    return coarse;
  }
  HALOARK_INLINE constexpr Box coarsened(std::integral auto ratio) const {
    return coarsened(Index<Dim>::filled(ratio));
  }

  friend HALOARK_INLINE constexpr bool operator==(const Box& a, const Box& b) {
    return a.lo == b.lo && a.hi == b.hi;
  }
};

namespace detail {

// Compiled code knows only three dimensions; a smaller grid has one cell on the axes it lacks.
using Index3 = Index<3>;
using Box3 = Box<3>;

/// The first components of `vector`, followed by `padding` where it has too few.
template <int To, class T, int From>
constexpr Vector<T, To> resized(const Vector<T, From>& vector, T padding = {}) {
  auto result = Vector<T, To>::filled(padding);
  for (int axis = 0; axis < std::min(To, From); ++axis) result[axis] = vector[axis];
  return result;
}

template <int To, int From>
constexpr Box<To> resized(const Box<From>& box) {
  return {resized<To>(box.lo), resized<To>(box.hi, std::int64_t{1})};
}

constexpr Box3 shifted(const Box3& box, const Index3& by) { return {box.lo + by, box.hi + by}; }

constexpr Box3 intersection(Box3 a, const Box3& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (b.lo[axis] > a.lo[axis]) a.lo[axis] = b.lo[axis];
    if (b.hi[axis] < a.hi[axis]) a.hi[axis] = b.hi[axis];
  }
  return a;
}

/// The least box that holds both.
template <int Dim>
constexpr Box<Dim> hull(Box<Dim> a, const Box<Dim>& b) {
  for (int axis = 0; axis < Dim; ++axis) {
    if (b.lo[axis] < a.lo[axis]) a.lo[axis] = b.lo[axis];
    if (b.hi[axis] > a.hi[axis]) a.hi[axis] = b.hi[axis];
  }
  return a;
}

/// Calls `visit` for each index of the box, last axis fastest.
template <class Visit>
void for_each_index(const Box3& box, const Visit& visit) {
  for (auto i = box.lo[0]; i < box.hi[0]; ++i) {
    for (auto j = box.lo[1]; j < box.hi[1]; ++j) {
      for (auto k = box.lo[2]; k < box.hi[2]; ++k) visit(Index3{i, j, k});
    }
  }
}

}  // namespace detail
}  // namespace haloark
