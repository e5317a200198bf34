#pragma once

#include <cstdint>
#include <optional>

#include "haloark/core/element.hpp"

namespace haloark::detail {

/// What some scalars of an Attribute mean to the particle calls. Files refuse local cells.
struct Role {
  enum class Kind : std::uint8_t {
    none,
    position,
    cell,
    local_cell,
    block,
    fraction,
    rebased,
    reflected
  };
  enum class Scalars : std::uint8_t { all, components, members };

  Kind kind = Kind::none;
  Scalars scalars = Scalars::all;
  std::optional<int> axis{};  // of a single scalar, if that is not the next in turn
  /// For members, their type. For both, `components` says how many are named.
  ElementType named{};
  std::int32_t places[3] = {};  // the components' numbers, or the members' offsets
  std::int32_t struct_bytes = 0;
};

}  // namespace haloark::detail
