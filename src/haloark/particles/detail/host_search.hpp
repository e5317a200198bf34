#pragma once

#include <cstdint>

#include "haloark/particles/detail/search.hpp"

namespace haloark::detail {

inline constexpr std::int64_t least_share_particles = 2048;

/// Searches one share of the particles.
void search_on_host(const ParticleSearch& job, std::int64_t share, int shares);

/// Wraps one share of the first `count` listed particles.
void wrap_on_host(const ParticleSearch& job, std::int64_t count, std::int64_t share, int shares);

}  // namespace haloark::detail
