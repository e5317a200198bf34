#pragma once

#include <cstdint>

#include "haloark/particles/detail/search.hpp"

namespace haloark::detail {

inline constexpr std::int64_t least_share_particles = 2048;

/// Searches the particles from `first` to `end`, in one pass.
void search_on_host(const ParticleSearch& job, std::int64_t first, std::int64_t end,
                    Findings& findings);

/// A processor's own prefetching stops at the end of each page.
inline void prefetch_ahead(const Positions& positions, std::int64_t particle) {
  constexpr std::int64_t ahead = 96;
  __builtin_prefetch(positions.data[0] + (particle + ahead) * positions.strides[0]);
}

}  // namespace haloark::detail
