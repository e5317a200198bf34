#pragma once

#include <map>
#include <string>

namespace haloark {

/// MPI-IO hints, such as `{{"striping_factor", "16"}}`.
using Hints = std::map<std::string, std::string>;

}  // namespace haloark
