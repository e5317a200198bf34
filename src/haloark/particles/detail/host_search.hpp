#pragma once

#include <cstdint>

#include "haloark/particles/detail/search.hpp"

namespace haloark::detail {

inline constexpr std::int64_t least_share_particles = 2048;

/// Searches the particles from `first` to `end`, in one pass.
void search_on_host(const ParticleSearch& job, std::int64_t first, std::int64_t end,
                    Findings& findings);

}  // namespace haloark::detail
