#include "haloark/device/host_search.hpp"

#include <algorithm>
#include <bit>

#include "haloark/device/search_kernels.hpp"
#include "haloark/plan/grid.hpp"

namespace haloark::detail {
namespace {

// Sifting sets a bit for each of up to 64 particles that is not quiet, without branches.

std::uint64_t sift(FindDestinations /*finder*/, const Search& job, std::int64_t first,
                   std::int64_t count) {
  std::uint64_t loud = 0;
  for (std::int64_t k = 0; k < count; ++k)
    loud |= std::uint64_t{FindDestinations::is_quiet(job, first + k) ? 0U : 1U} << k;
  return loud;
}

/// Two particles at a time, in the vector registers that every 64-bit processor has.
template <class Real>
std::uint64_t sift(FindByPosition<Real> /*finder*/, const Search& job, std::int64_t first,
                   std::int64_t count) {
  using Pair = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  constexpr std::int64_t ahead = 96;
  const Positions& positions = job.positions;
  Bits bits{1, 2};
  Bits loud{};
  for (std::int64_t i = first; i + 1 < first + count; i += 2, bits <<= 2U) {
    __builtin_prefetch(positions.data[0] + (i + ahead) * positions.strides[0]);
    const auto inside = [&](int axis) {
      const Pair x{positions.at<Real>(i, axis), positions.at<Real>(i + 1, axis)};
      return reinterpret_cast<Bits>(x >= job.quiet.lo[axis]) &
             reinterpret_cast<Bits>(x < job.quiet.hi[axis]);
    };
    loud |= bits & ~(inside(0) & inside(1) & inside(2));
  }
  const bool last_is_loud =
      count % 2 == 1 && !FindByPosition<Real>::is_quiet(job, first + count - 1);
  return loud[0] | loud[1] | (last_is_loud ? bits[0] : 0);
}

/// What sifting leaves is looked at while it is still in cache.
template <class Finder>
[[gnu::flatten]] void search(const Search& shared_job, std::int64_t first, std::int64_t end,
                             Lister& shared_lister) {
  const Search job = shared_job;  // copies that no store can alias
  Lister lister = shared_lister;
  for (; first < end; first += 64) {
    for (auto loud = sift(Finder(), job, first, std::min<std::int64_t>(64, end - first)); loud != 0;
         loud &= loud - 1) {
      Finder::list(job, first + std::countr_zero(loud), lister);
    }
  }
  shared_lister = lister;
}

template <class Real>
[[gnu::flatten]] void wrap(const Search& job, std::int64_t first, std::int64_t end) {
  constexpr std::int64_t ahead = 48;
  const WrapFindings<Real> kernel{job};
  for (std::int64_t k = first; k < end; ++k) {
    const Finding later = job.list[std::min(k + ahead, end - 1)];
    if (later.wraps != 0) {
      for (const int axis : {0, 2}) __builtin_prefetch(&job.positions.at<Real>(later.row, axis), 1);
    }
    kernel(k);
  }
}

}  // namespace

void HostSearch::operator()(std::int64_t share) const {
  const std::int64_t room = job->capacity / shares;
  Lister lister{job->list + share * room, room, 0};
  with_finder(*job, [&]<class Finder>(Finder /*finder*/) {
    search<Finder>(*job, share_start(job->particles, shares, share),
                   share_start(job->particles, shares, share + 1), lister);
  });
  job->found[share] = lister.count;
}

void HostWrap::operator()(std::int64_t share) const {
  const std::int64_t first = share_start(count, shares, share);
  const std::int64_t end = share_start(count, shares, share + 1);
  job->positions.is_double ? wrap<double>(*job, first, end) : wrap<float>(*job, first, end);
}

}  // namespace haloark::detail
