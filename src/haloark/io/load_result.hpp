#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "haloark/core/box.hpp"

namespace haloark {

/// Where a range of the loaded particles came from.
struct Origin {
  int writer = 0;
  std::size_t first = 0;  ///< in this rank's Views
  std::size_t count = 0;
  /// The cells that the writer owned, or the least box around them if it had several blocks. An
  /// axis that the grid lacks is [0, 1). It is empty if the file does not tell.
  Box<3> box{};
};

/// What a load found.
struct LoadResult {
  /// For each species and array, by the name that it was asked for by: its ranges, in order.
  std::map<std::string, std::vector<Origin>> origins;
};

}  // namespace haloark
