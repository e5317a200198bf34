#pragma once

#include <cstdint>

#include "haloark/particles/detail/finders.hpp"

// A search on a device. A scan may call its functor three times, so the positions are read once to
// mark the particles, and the scan reads the marks.
namespace haloark::detail {

/// A mark is the number of a particle's findings, up to this.
inline constexpr std::int64_t most_marked = 255;
/// The scan reads this many marks as one word.
inline constexpr std::int64_t marks_per_word = 8;

/// Runs for whole words of marks.
template <class Finder>
struct MarkParticles {
  ParticleSearch job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t index) const {
    const std::int64_t i = first + index;
    Findings counted;
    if (i < job.particles && !Finder::is_interior(job, i)) Finder::classify(job, i, counted);
    job.marks[i] = static_cast<std::uint8_t>(lesser(counted.count, std::int64_t{most_marked}));
  }
};

template <class Finder>
struct ListMarked {
  using value_type = std::int64_t;

  ParticleSearch job;
  std::int64_t items = 0;  // words of marks
  std::int64_t width = 1;

  HALOARK_INLINE void operator()(std::int64_t index, std::int64_t& before, bool final) const {
    Findings findings = job.findings;
    findings.count = before;
    if (!final) findings.capacity = 0;
    const std::int64_t end = lesser((index + 1) * width, items);
    for (std::int64_t word = index * width; word < end; ++word) {
      std::uint64_t marks = reinterpret_cast<const std::uint64_t*>(job.marks)[word];
      for (std::int64_t i = word * marks_per_word; marks != 0; ++i, marks >>= 8U) {
        const auto mark = static_cast<std::int64_t>(marks % 256);
        if (mark == most_marked || (final && mark > 0)) {
          Finder::classify(job, i, findings);
        } else {
          findings.count += mark;
        }
      }
    }
    before = findings.count;
    if (final && end == items) *job.found = before;
  }
};

}  // namespace haloark::detail
