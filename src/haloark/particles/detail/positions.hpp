#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "haloark/core/box.hpp"
#include "haloark/core/detail/lanes.hpp"
#include "haloark/particles/detail/domain_axis.hpp"

// Where particles are, by position or by cell, as kernels see it.
namespace haloark::detail {

using Point = Vector<double, 3>;

/// A half-open box in space. It is unbounded on the axes that a grid lacks.
struct RealBox {
  Point lo;
  Point hi;

  /// False for NaN, and free of branches.
  HALOARK_INLINE bool contains(const Point& x) const {
    int inside = 1;
    for (int axis = 0; axis < 3; ++axis) {
      inside &= static_cast<int>(x[axis] >= lo[axis]) & static_cast<int>(x[axis] < hi[axis]);
    }
    return inside != 0;
  }
};

/// One scalar of each particle.
struct Column {
  std::byte* data = nullptr;
  std::int64_t stride = 0;
  Lanes lanes{};

  template <class Scalar>
  HALOARK_INLINE Scalar& at(std::int64_t particle) const {
    // A compiler can take this choice out of a loop, and the gaps' arithmetic with it.
    const std::int64_t gaps = lanes.gap == 0 ? 0 : lanes.gaps_before(particle);
    return *reinterpret_cast<Scalar*>(data + particle * stride + gaps);
  }
};

/// Sums of cells wrap around, since the caller's may be anything.
HALOARK_INLINE std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

template <class Scalar>
using Coordinate = std::conditional_t<std::is_integral_v<Scalar>, std::int64_t, Scalar>;

/// One scalar a particle on each axis. The axes that a grid lacks repeat the first.
struct Positions {
  std::byte* data[3] = {};
  std::int64_t strides[3] = {};
  Lanes lanes{};
  int dimensions = 3;
  std::uint8_t scalar_bytes = 8;
  bool are_cells = false;

  // Only for local cells. Without the numbers, they are all in the first block.
  const Box3* blocks = nullptr;
  std::uint32_t block_count = 0;
  Column block_numbers{};

  HALOARK_INLINE Column column(int axis) const { return {data[axis], strides[axis], lanes}; }

  template <class Scalar>
  HALOARK_INLINE Scalar at(std::int64_t particle, int axis) const {
    return column(axis).at<Scalar>(particle);
  }
  template <class Real>
  HALOARK_INLINE Point point(std::int64_t particle) const {
    return {at<Real>(particle, 0), at<Real>(particle, 1), at<Real>(particle, 2)};
  }

  /// Null if this rank has no block of the particle's number.
  HALOARK_INLINE const Box3* block_of(std::int64_t particle) const {
    const std::uint32_t number =
        block_numbers.data != nullptr ? block_numbers.at<std::uint32_t>(particle) : 0;
    return number < block_count ? blocks + number : nullptr;
  }

  /// A position, or a cell counted from the grid's origin.
  template <class Scalar>
  HALOARK_INLINE Coordinate<Scalar> coordinate(std::int64_t particle, int axis) const {
    if constexpr (std::is_integral_v<Scalar>) {
      if (blocks != nullptr) {
        const Box3* const block = block_of(particle);
        return block != nullptr ? wrapping_sum(at<Scalar>(particle, axis), block->lo[axis])
                                : invalid_cell;
      }
    }
    return at<Scalar>(particle, axis);
  }
};

/// Calls `visit` with a scalar of the positions' type.
template <class Visit>
void with_scalar(const Positions& positions, const Visit& visit) {
  const bool wide = positions.scalar_bytes == 8;
  if (positions.are_cells) return wide ? visit(std::int64_t{}) : visit(std::int32_t{});
  wide ? visit(double{}) : visit(float{});
}

}  // namespace haloark::detail
