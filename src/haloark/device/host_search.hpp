#pragma once

#include <cstdint>

#include "haloark/device/search.hpp"

namespace haloark::detail {

inline constexpr std::int64_t least_share_particles = 2048;

/// Searches one share of the particles.
struct HostSearch {
  const Search* job;
  int shares;

  void operator()(std::int64_t share) const;
};

/// Wraps one share of the first `count` findings.
struct HostWrap {
  const Search* job;
  std::int64_t count;
  int shares;

  void operator()(std::int64_t share) const;
};

}  // namespace haloark::detail
