#pragma once

#include <cstdint>
#include <cstring>

#include "haloark/particles/detail/search.hpp"

// A finder has `is_interior`, which cheaply passes over most particles, and `classify` for the
// rest. Neither changes a position.
namespace haloark::detail {

struct DestinationList {
  Destination* list;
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
  HALOARK_INLINE static bool is_interior(const ParticleSearch& job, std::int64_t i) {
    return job.interior.contains(job.positions.point<Real>(i));
  }
};

/// Lists the particles that leave, wrap around, or have no owner.
template <class Real>
struct FindOwners : FindByPosition<Real> {
  /// What is known of a particle after some of its axes.
  struct Classification {
    int owner;         // on a uniform partition
    int no_owner = 0;  // or the Destination that says why
    bool wraps = false;
  };

  /// Gives the coordinate as it will be stored. Most leavers are within the block on all axes but
  /// one.
  template <int axis>
  HALOARK_INLINE static double classify_axis(const ParticleSearch& job, std::int64_t i,
                                             Classification& known) {
    double x = job.positions.at<Real>(i, axis);
    if ((x >= job.interior.lo[axis] && x < job.interior.hi[axis]) ||
        axis >= job.positions.dimensions)
      return x;
    const DomainAxis& domain = job.axes[axis];
    if (!domain.contains(x)) {
      const Boundary side = domain.side_of(x);
      if (!is_finite(x)) {
        known.no_owner = Destination::invalid;
      } else if (side == Boundary::periodic) {
        x = domain.wrapped(static_cast<Real>(x));
        known.wraps = true;
      } else if (known.no_owner >= Destination::removed) {
        known.no_owner =
            side == Boundary::absorbing ? Destination::removed : Destination::beyond_wall;
      }
    }
    known.owner += (domain.block_of(x) - domain.own_block) * domain.rank_step;
    return x;
  }

  HALOARK_INLINE static int owner_in_tree(const ParticleSearch& job, const Point& x) {
    for (int i = 0; i < job.node_count;) {
      const BvhNode& node = job.nodes[i];
      const bool inside = node.extent.contains(x);
      if (inside && node.target != BvhNode::inner_node) return node.target;
      i = inside ? i + 1 : node.end;
    }
    return Destination::invalid;  // only if the domain is too narrow for a float to lie in it
  }

  HALOARK_INLINE static void classify(const ParticleSearch& job, std::int64_t i,
                                      DestinationList& list) {
    Classification known{job.rank};
    const double x = classify_axis<0>(job, i, known);
    const double y = classify_axis<1>(job, i, known);
    const double z = classify_axis<2>(job, i, known);
    if (known.no_owner != 0) return list.add(i, known.no_owner);
    const int owner = job.nodes == nullptr ? known.owner : owner_in_tree(job, {x, y, z});
    if (known.wraps || owner != job.rank) list.add(i, owner, known.wraps && owner >= 0);
  }
};

/// Lists a particle once for each group that wants a ghost of it. The nodes go by rising group,
/// after this rank's own blocks, which have none.
template <class Real>
struct FindGhosts : FindByPosition<Real> {
  HALOARK_INLINE static void classify(const ParticleSearch& job, std::int64_t i,
                                      DestinationList& list) {
    const Point x = job.positions.point<Real>(i);
    int last = Destination::stray;
    for (int k = 0; k < job.node_count; ++k) {
      const BvhNode& node = job.nodes[k];
      if (node.target >= 0 && last == Destination::stray) break;
      if (node.target == last || !node.extent.contains(x)) continue;
      last = node.target;
      if (last >= 0) list.add(i, last);
    }
    if (last == Destination::stray) list.add(i, Destination::stray);
  }
};

struct FindDestinations {
  HALOARK_INLINE static std::int64_t destination(const ParticleSearch& job, std::int64_t i) {
    const std::uint64_t entry = job.destinations[i];
    return job.destinations.wide ? static_cast<std::int64_t>(entry)
                                 : static_cast<std::int32_t>(entry);
  }
  HALOARK_INLINE static bool is_interior(const ParticleSearch& job, std::int64_t i) {
    return destination(job, i) == job.rank;
  }
  HALOARK_INLINE static void classify(const ParticleSearch& job, std::int64_t i,
                                      DestinationList& list) {
    const std::int64_t rank = destination(job, i);
    list.add(i, rank >= Destination::removed && rank < job.ranks ? static_cast<int>(rank)
                                                                 : Destination::invalid);
  }
};

/// Calls `visit` with the job's finder.
template <class Visit>
void with_finder(const ParticleSearch& job, const Visit& visit) {
  if (job.kind == ParticleSearch::Kind::destinations) return visit(FindDestinations());
  const bool wide = job.positions.is_double;
  if (job.kind == ParticleSearch::Kind::ghosts)
    return wide ? visit(FindGhosts<double>()) : visit(FindGhosts<float>());
  wide ? visit(FindOwners<double>()) : visit(FindOwners<float>());
}

/// A search on a device: a scan over the particles from `first` to `end`.
template <class Finder>
struct ScanParticles {
  using value_type = std::int64_t;

  ParticleSearch job;
  std::int64_t first = 0;
  std::int64_t end = 0;
  const std::int64_t* earlier = nullptr;  // the number listed before `first`, if it is not 0
  std::int64_t* total = nullptr;          // gets the number before `end`

  HALOARK_INLINE void operator()(std::int64_t index, std::int64_t& before, bool final) const {
    const std::int64_t i = first + index;
    if (index == 0 && earlier != nullptr) before += *earlier;
    if (!Finder::is_interior(job, i)) {
      DestinationList list{job.list, final ? job.capacity : 0, before};
      Finder::classify(job, i, list);
      before = list.count;
    }
    if (final && i == end - 1) *total = before;
  }
};

/// Brings the position of each listed particle that wraps into the domain.
template <class Real>
struct WrapPositions {
  ParticleSearch job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t k) const {
    const Destination destination = job.list[first + k];
    if (destination.wraps == 0) return;
    wrap<0>(destination.row);
    if (job.positions.dimensions > 1) wrap<1>(destination.row);
    if (job.positions.dimensions > 2) wrap<2>(destination.row);
  }

  template <int axis>
  HALOARK_INLINE void wrap(Row row) const {
    Real& x = job.positions.at<Real>(row, axis);
    if (!job.axes[axis].contains(x)) x = job.axes[axis].wrapped(x);
  }
};

}  // namespace haloark::detail
