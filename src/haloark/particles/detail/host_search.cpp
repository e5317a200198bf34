#include "haloark/particles/detail/host_search.hpp"

#include <algorithm>
#include <bit>

#include "haloark/particles/detail/finders.hpp"

namespace haloark::detail {
namespace {

// A prefilter flags those of up to 64 particles that are not in the interior, without branches.

template <class Finder>
std::uint64_t one_by_one(const ParticleSearch& job, std::int64_t first, std::int64_t count) {
  std::uint64_t flagged = 0;
  for (std::int64_t k = 0; k < count; ++k)
    flagged |= std::uint64_t{Finder::is_interior(job, first + k) ? 0U : 1U} << k;
  return flagged;
}

/// Leaves out the gaps, which only a slice has.
template <class Scalar>
Scalar plainly_at(const Positions& positions, std::int64_t particle, int axis) {
  return *reinterpret_cast<const Scalar*>(positions.data[axis] +
                                          particle * positions.strides[axis]);
}

std::uint64_t prefilter(FindDestinations /*finder*/, const ParticleSearch& job, std::int64_t first,
                        std::int64_t count) {
  return one_by_one<FindDestinations>(job, first, count);
}

template <class Integer>
std::uint64_t prefilter(FindByCell<Integer> /*finder*/, const ParticleSearch& job,
                        std::int64_t first, std::int64_t count) {
  const Positions& positions = job.positions;
  if (positions.lanes.gap != 0 || positions.block_numbers.data != nullptr)
    return one_by_one<FindByCell<Integer>>(job, first, count);
  const Box3& box = job.interior_cells;
  std::uint64_t flagged = 0;
  for (std::int64_t i = first + count - 1; i >= first; --i) {
    const auto outside = [&](int axis) {
      return FindByCell<Integer>::is_within(plainly_at<Integer>(positions, i, axis), box.lo[axis],
                                            box.hi[axis])
                 ? 0U
                 : 1U;
    };
    flagged = 2 * flagged + (outside(0) | outside(1) | outside(2));
  }
  return flagged;
}

/// Takes two particles at a time, in the vector registers that every 64-bit processor has.
template <class Real>
std::uint64_t prefilter(FindByPosition<Real> /*finder*/, const ParticleSearch& job,
                        std::int64_t first, std::int64_t count) {
  using Pair = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));

  const Positions& positions = job.positions;
  if (positions.lanes.gap != 0) return one_by_one<FindByPosition<Real>>(job, first, count);
  Bits bits{1, 2};
  Bits flagged{};
  for (std::int64_t i = first; i + 1 < first + count; i += 2, bits <<= 2U) {
    prefetch_ahead(positions, i);
    const auto inside = [&](int axis) {
      const Pair x{plainly_at<Real>(positions, i, axis), plainly_at<Real>(positions, i + 1, axis)};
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
