#pragma once

#include <cstdint>

namespace haloark {

/// What becomes of a particle beyond one side of the domain.
enum class Boundary : std::uint8_t {
  from_grid,  ///< periodic if the grid's axis is, and otherwise an error
  periodic,
  absorbing,
  error,
  reflecting  ///< mirrors it, and negates that component of its `reflected` attributes
};

namespace detail {

struct EveryAxis {
  bool periodic;
};

}  // namespace detail

/// Every axis of a grid wraps around.
inline constexpr detail::EveryAxis periodic{true};
/// Every axis ends in walls.
inline constexpr detail::EveryAxis bounded{false};

}  // namespace haloark
