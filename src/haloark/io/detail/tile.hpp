#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "haloark/core/detail/strided_array.hpp"

namespace haloark::detail {

/// A box of a record as dense bytes. Files are read and written tile by tile.
struct Tile {
  Box3 box;
  AxisOrder order = last_fastest;

  /// The array over x, y and z whose elements are the tile's bytes at `data`.
  StridedArray array(const std::byte* data, const ElementType& element) const {
    const StridedArray shape{
        .extents = StridedArray::shape(box.extent(0), box.extent(1), box.extent(2)),
        .element = element,
        .rank = 3};
    return dense(shape, const_cast<std::byte*>(data), {order});
  }
};

constexpr Box3 range_box(std::int64_t first, std::int64_t count) {
  return {{first, 0, 0}, {first + count, 1, 1}};
}

using VisitTile = std::function<void(const Tile&)>;

/// Cuts a tile into parts of at most `most` elements that follow each other in its bytes.
void for_each_slab(const Tile& whole, std::int64_t most, const VisitTile& visit);

/// Cuts it into parts that are compact on every axis, so that a reader who cuts otherwise meets few
/// of them.
void for_each_brick(const Tile& whole, std::int64_t most, const VisitTile& visit);

/// Makes `count` elements from their components, each of which comes as a dense plane.
void interleave(std::byte* to, const std::byte* planes, const ElementType& element,
                std::int64_t count);

/// Assigns one array in host memory to another of the same shape.
void copy_on_host(const StridedArray& to, const StridedArray& from);

}  // namespace haloark::detail
