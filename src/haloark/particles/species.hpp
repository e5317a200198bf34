#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "haloark/archive/indices.hpp"
#include "haloark/device/attribute.hpp"

namespace haloark {

/// The first `count` particles of some Views, in calls that take several species.
struct Species {
  std::size_t count = 0;
  std::vector<Attribute> views;
  /// For `balance`, what one particle weighs.
  double cost = 1;
  /// For a RankMigration, each particle's rank.
  std::optional<Indices> destinations{};
};

/// An argument that takes Species in braces, such as `{{n, {x, v}}, {ions, {xi, vi}}}`, or a
/// `std::vector<Species>`.
using SpeciesList = detail::ListArgument<Species>;

}  // namespace haloark
