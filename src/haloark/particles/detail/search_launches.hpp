#pragma once

#include <algorithm>

#include "haloark/device/detail/executor_on_launches.hpp"
#include "haloark/particles/detail/host_search.hpp"
#include "haloark/particles/detail/search_kernels.hpp"

namespace haloark::detail {

/// A long scan is cut into parts. They pass their count on through two slots in turn, so that the
/// last part writes to the first slot.
template <class Runtime>
template <class Finder>
void ExecutorOn<Runtime>::scan(const ParticleSearch& job) const {
  const std::int64_t most = runtime_.longest_scan();
  for (ScanParticles<Finder> part{job}; part.end < job.particles;) {
    part.first = part.end;
    part.end = std::min(part.first + most, job.particles);
    part.earlier = part.total;
    part.total = job.found + (job.particles - part.end + most - 1) / most % 2;
    checked(Label::search, [&] { runtime_.scan(Label::search, part.end - part.first, part); });
  }
}

template <class Runtime>
int ExecutorOn<Runtime>::search(const ParticleSearch& job) const {
  if constexpr (Runtime::is_host) {
    const int shares = host_shares(job.particles / least_share_particles);
    runtime_.for_each_share(Label::search, shares, [&job, shares](std::int64_t share) {
      search_on_host(job, share, shares);
    });
    return shares;
  } else {
    with_finder(job, [this, &job](auto finder) { this->template scan<decltype(finder)>(job); });
    return 1;
  }
}

template <class Runtime>
void ExecutorOn<Runtime>::wrap(const ParticleSearch& job, std::int64_t count) const {
  if constexpr (Runtime::is_host) {
    const int shares = host_shares(count / least_share_particles);
    runtime_.for_each_share(Label::wrap, shares, [&job, count, shares](std::int64_t share) {
      wrap_on_host(job, count, share, shares);
    });
  } else if (job.positions.is_double) {
    for_each(Label::wrap, count, WrapPositions<double>{job});
  } else {
    for_each(Label::wrap, count, WrapPositions<float>{job});
  }
}

}  // namespace haloark::detail
