#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "haloark/core/box.hpp"
#include "haloark/core/centring.hpp"
#include "haloark/core/element.hpp"

namespace haloark::detail {

enum class Kind : std::uint8_t { value, text, field, particles };

/// What a file says of one record: a global array of up to three axes.
struct Entry {
  std::string name;  // "species/attribute" for particles
  Kind kind = Kind::value;
  ElementType element;
  std::vector<std::int64_t> shape;  // empty for a single value
  Centring centring{};

  int axes() const { return static_cast<int>(shape.size()); }

  Box3 box() const {
    Box3 whole{{}, {1, 1, 1}};
    for (int axis = 0; axis < axes(); ++axis) whole.hi[axis] = shape[axis];
    return whole;
  }

  /// Such as "a field of 32 x 32 x 32 float64x3".
  std::string summary() const;
};

}  // namespace haloark::detail
