#pragma once

#include <functional>

#include "halo_grid.hpp"

namespace bench {

inline constexpr int solo_fields = 6;

/// The floor for a rank that is its own neighbour: one kernel and one fence. The grid has
/// `solo_fields` fields in device memory, one ghost, and a side of 32, 128 or 256.
std::function<void()> solo_exchange(const HaloGrid& grid);

}  // namespace bench
