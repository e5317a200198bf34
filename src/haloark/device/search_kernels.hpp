#pragma once

#include <cstdint>
#include <cstring>

#include "haloark/device/search.hpp"

// A finder has `is_quiet`, which cheaply passes over most particles, and `list` for the rest.
// Neither changes a position.
namespace haloark::detail {

struct Lister {
  Finding* list;
  std::int64_t capacity;
  std::int64_t count;

  HALOARK_INLINE void add(std::int64_t row, int target, bool wraps = false) {
    if (count < capacity) list[count] = {static_cast<Row>(row), target, wraps ? 1U : 0U};
    ++count;
  }
};

HALOARK_INLINE bool is_finite(double x) {
  constexpr std::uint64_t exponent = 0x7ffULL << 52U;
  std::uint64_t bits = 0;
  ::memcpy(&bits, &x, sizeof bits);
  return (bits & exponent) != exponent;
}

template <class Real>
struct FindByPosition {
  HALOARK_INLINE static bool is_quiet(const Search& job, std::int64_t i) {
    return job.quiet.contains(job.positions.point<Real>(i));
  }
};

/// Lists the particles that leave, wrap around, or have no owner.
template <class Real>
struct FindOwners : FindByPosition<Real> {
  /// What is known of a particle after some of its axes.
  struct Verdict {
    int owner;  // on a uniform partition
    int fate = 0;
    bool wraps = false;
  };

  /// Gives the coordinate as it will be stored. Most leavers are within the block on all axes but
  /// one.
  template <int axis>
  HALOARK_INLINE static double judge(const Search& job, std::int64_t i, Verdict& verdict) {
    double x = job.positions.at<Real>(i, axis);
    if ((x >= job.quiet.lo[axis] && x < job.quiet.hi[axis]) || axis >= job.positions.dimensions)
      return x;
    const DomainAxis& domain = job.axes[axis];
    if (!domain.contains(x)) {
      const Boundary side = domain.side_of(x);
      if (!is_finite(x)) {
        verdict.fate = Finding::invalid;
      } else if (side == Boundary::periodic) {
        x = domain.wrapped(static_cast<Real>(x));
        verdict.wraps = true;
      } else if (verdict.fate >= Finding::removed) {
        verdict.fate = side == Boundary::absorbing ? Finding::removed : Finding::beyond_wall;
      }
    }
    verdict.owner += (domain.block_of(x) - domain.own_block) * domain.rank_step;
    return x;
  }

  HALOARK_INLINE static int owner_in_tree(const Search& job, const Point& x) {
    for (int i = 0; i < job.zone_count;) {
      const Zone& zone = job.zones[i];
      const bool inside = zone.extent.contains(x);
      if (inside && zone.target != Zone::inner_node) return zone.target;
      i = inside ? i + 1 : zone.end;
    }
    return Finding::invalid;  // only if the domain is too narrow for a float to lie in it
  }

  HALOARK_INLINE static void list(const Search& job, std::int64_t i, Lister& lister) {
    Verdict verdict{job.rank};
    const double x = judge<0>(job, i, verdict);
    const double y = judge<1>(job, i, verdict);
    const double z = judge<2>(job, i, verdict);
    if (verdict.fate != 0) return lister.add(i, verdict.fate);
    const int owner = job.zones == nullptr ? verdict.owner : owner_in_tree(job, {x, y, z});
    if (verdict.wraps || owner != job.rank) lister.add(i, owner, verdict.wraps && owner >= 0);
  }
};

/// Lists a particle once for each group that wants a ghost of it. The zones go by rising group,
/// after this rank's own blocks, which have none.
template <class Real>
struct FindGhosts : FindByPosition<Real> {
  HALOARK_INLINE static void list(const Search& job, std::int64_t i, Lister& lister) {
    const Point x = job.positions.point<Real>(i);
    int last = Finding::stray;
    for (int k = 0; k < job.zone_count; ++k) {
      const Zone& zone = job.zones[k];
      if (zone.target >= 0 && last == Finding::stray) break;
      if (zone.target == last || !zone.extent.contains(x)) continue;
      last = zone.target;
      if (last >= 0) lister.add(i, last);
    }
    if (last == Finding::stray) lister.add(i, Finding::stray);
  }
};

struct FindDestinations {
  HALOARK_INLINE static std::int64_t destination(const Search& job, std::int64_t i) {
    const std::uint64_t entry = job.destinations.entry(job.destinations.from, i);
    return job.destinations.wide ? static_cast<std::int64_t>(entry)
                                 : static_cast<std::int32_t>(entry);
  }
  HALOARK_INLINE static bool is_quiet(const Search& job, std::int64_t i) {
    return destination(job, i) == job.rank;
  }
  HALOARK_INLINE static void list(const Search& job, std::int64_t i, Lister& lister) {
    const std::int64_t rank = destination(job, i);
    lister.add(i, rank >= Finding::removed && rank < job.ranks ? static_cast<int>(rank)
                                                               : Finding::invalid);
  }
};

/// Calls `visit` with the job's finder.
template <class Visit>
void with_finder(const Search& job, const Visit& visit) {
  if (job.kind == Search::Kind::destinations) return visit(FindDestinations());
  const bool wide = job.positions.is_double;
  if (job.kind == Search::Kind::ghosts)
    return wide ? visit(FindGhosts<double>()) : visit(FindGhosts<float>());
  wide ? visit(FindOwners<double>()) : visit(FindOwners<float>());
}

/// A search on a device: a scan over the particles from `first` to `end`.
template <class Finder>
struct ScanParticles {
  using value_type = std::int64_t;

  Search job;
  std::int64_t first = 0;
  std::int64_t end = 0;
  const std::int64_t* earlier = nullptr;  // the number of findings before `first`, if it is not 0
  std::int64_t* total = nullptr;          // gets the number before `end`

  HALOARK_INLINE void operator()(std::int64_t index, std::int64_t& before, bool final) const {
    const std::int64_t i = first + index;
    if (index == 0 && earlier != nullptr) before += *earlier;
    if (!Finder::is_quiet(job, i)) {
      Lister lister{job.list, final ? job.capacity : 0, before};
      Finder::list(job, i, lister);
      before = lister.count;
    }
    if (final && i == end - 1) *total = before;
  }
};

/// Brings the position of each finding that wraps into the domain.
template <class Real>
struct WrapFindings {
  Search job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t k) const {
    const Finding finding = job.list[first + k];
    if (finding.wraps == 0) return;
    wrap<0>(finding.row);
    if (job.positions.dimensions > 1) wrap<1>(finding.row);
    if (job.positions.dimensions > 2) wrap<2>(finding.row);
  }

  template <int axis>
  HALOARK_INLINE void wrap(Row row) const {
    Real& x = job.positions.at<Real>(row, axis);
    if (!job.axes[axis].contains(x)) x = job.axes[axis].wrapped(x);
  }
};

}  // namespace haloark::detail
