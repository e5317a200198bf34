#include "haloark/particles/detail/host_search.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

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

std::uint64_t prefilter(FindDestinations /*finder*/, const ParticleSearch& job, std::int64_t first,
                        std::int64_t count) {
  return one_by_one<FindDestinations>(job, first, count);
}

/// A cell is inside if neither its distance from the box's first nor that from its last is
/// negative. The box lies in every block that numbers name, so those that it flags are looked at
/// again.
template <class Integer>
std::uint64_t prefilter(FindByCell<Integer> /*finder*/, const ParticleSearch& job,
                        std::int64_t first, std::int64_t count) {
  using Word = std::make_unsigned_t<Integer>;
  using Words [[gnu::vector_size(16)]] = Word;
  constexpr int width = sizeof(Words) / sizeof(Word);

  const Positions& positions = job.positions;
  if (positions.lanes.gap != 0 || count < 64)
    return one_by_one<FindByCell<Integer>>(job, first, count);
  const auto signs = [&](const Column& column, auto type, std::int64_t i, std::int64_t lo,
                         std::int64_t hi) {
    const Words values = [&]<int... k>(std::integer_sequence<int, k...>) {
      return Words{static_cast<Word>(column.at<decltype(type)>(i + k))...};
    }(std::make_integer_sequence<int, width>());
    return (values - static_cast<Word>(lo)) | (static_cast<Word>(hi - 1) - values);
  };
  const Box3& box = job.interior_cells;
  const bool has_numbers = positions.block_numbers.data != nullptr;
  std::uint64_t flagged = 0;
  for (int half = 0; half < 64; half += 32) {
    Words bits{};
    for (int k = 0; k < 32; k += width) {
      const std::int64_t i = first + half + k;
      prefetch_ahead(positions, i);
      Words outside{};
      for (int axis = 0; axis < 3; ++axis)
        outside |= signs(positions.column(axis), Integer{}, i, box.lo[axis], box.hi[axis]);
      if (has_numbers)
        outside |= signs(positions.block_numbers, std::int32_t{}, i, 0, positions.block_count);
      bits |= outside >> (8 * sizeof(Word) - 1) << k;
    }
    for (int k = 0; k < width; ++k) flagged |= std::uint64_t{bits[k]} << (half + k);
  }
  for (std::uint64_t rest = has_numbers ? flagged : 0; rest != 0; rest &= rest - 1) {
    const int k = std::countr_zero(rest);
    if (FindByCell<Integer>::is_interior(job, first + k)) flagged -= std::uint64_t{1} << k;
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
    prefetch_ahead(positions, i + 1);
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
