#include "haloark/particles/detail/host_search.hpp"

#include <algorithm>
#include <bit>

#include "haloark/particles/detail/finders.hpp"

namespace haloark::detail {
namespace {

// A prefilter flags those of up to 64 particles that are not in the interior, without branches.

std::uint64_t prefilter(FindDestinations /*finder*/, const ParticleSearch& job, std::int64_t first,
                        std::int64_t count) {
  std::uint64_t flagged = 0;
  for (std::int64_t k = 0; k < count; ++k)
    flagged |= std::uint64_t{FindDestinations::is_interior(job, first + k) ? 0U : 1U} << k;
  return flagged;
}

/// Takes two particles at a time, in the vector registers that every 64-bit processor has.
template <class Real>
std::uint64_t prefilter(FindByPosition<Real> /*finder*/, const ParticleSearch& job,
                        std::int64_t first, std::int64_t count) {
  using Pair = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));

  const Positions& positions = job.positions;
  Bits bits{1, 2};
  Bits flagged{};
  for (std::int64_t i = first; i + 1 < first + count; i += 2, bits <<= 2U) {
    prefetch_ahead(positions, i);
    const auto inside = [&](int axis) {
      const Pair x{positions.at<Real>(i, axis), positions.at<Real>(i + 1, axis)};
      return reinterpret_cast<Bits>(x >= job.interior.lo[axis]) &
             reinterpret_cast<Bits>(x < job.interior.hi[axis]);
    };
    flagged |= bits & ~(inside(0) & inside(1) & inside(2));
  }
  const bool last_is_flagged =
      count % 2 == 1 && !FindByPosition<Real>::is_interior(job, first + count - 1);
  return flagged[0] | flagged[1] | (last_is_flagged ? bits[0] : 0);
}

/// Classifies the flagged particles while they are still in cache.
template <class Finder>
[[gnu::flatten]] void search(const ParticleSearch& shared_job, std::int64_t first, std::int64_t end,
                             Findings& shared_findings) {
  const ParticleSearch job = shared_job;  // copies that no store can alias
  Findings findings = shared_findings;
  for (; first < end; first += 64) {
    for (auto flagged = prefilter(Finder(), job, first, std::min<std::int64_t>(64, end - first));
         flagged != 0; flagged &= flagged - 1) {
      Finder::classify(job, first + std::countr_zero(flagged), findings);
    }
  }
  shared_findings = findings;
}

}  // namespace

void search_on_host(const ParticleSearch& job, std::int64_t first, std::int64_t end,
                    Findings& findings) {
  with_finder(job,
              [&]<class Finder>(Finder /*finder*/) { search<Finder>(job, first, end, findings); });
}

}  // namespace haloark::detail
