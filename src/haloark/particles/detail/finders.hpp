#pragma once

#include <cstdint>

#include "haloark/particles/detail/search.hpp"

// A finder has `is_interior`, which cheaply passes over most particles, and `classify` for the
// rest. Neither changes a position.
namespace haloark::detail {

HALOARK_INLINE std::uint32_t slot_of_peer(const ParticleSearch& job, int rank) {
  if (const std::uint32_t* const slot = job.peer_slots.find(rank)) return *slot;
  if (job.new_peers != nullptr && job.new_peers[rank] == 0) job.new_peers[rank] = 1;
  return Slot::new_peer;
}

struct CellAndBin {
  Index3 cell{};
  const Bin* bin = nullptr;

  /// The position is inside the domain.
  HALOARK_INLINE CellAndBin(const ParticleSearch& job, const Point& x) {
    std::int64_t key = 0;
    HALOARK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= job.positions.dimensions) continue;
      cell[axis] = job.axes[axis].domain.cell_of(x[axis]);
      key += (cell[axis] >> job.axes[axis].bin_shift) * job.axes[axis].bin_step;
    }
    bin = job.bins.find(key);
  }
};

template <class Real>
struct FindByPosition {
  HALOARK_INLINE static bool is_interior(const ParticleSearch& job, std::int64_t i) {
    return job.interior.contains(job.positions.point<Real>(i));
  }
};

/// Lists the particles that leave, wrap around, or have no owner.
template <class Real>
struct FindOwners : FindByPosition<Real> {
  static constexpr int owner_unknown = -1;

  /// What is known of a particle after some of its axes.
  struct Classification {
    int owner;  // on a uniform partition
    bool wraps = false;
    bool is_absorbed = false;
    bool is_beyond_wall = false;
    bool is_invalid = false;
  };

  /// Gives the coordinate as it will be stored.
  template <int axis>
  HALOARK_INLINE static Real classify_axis(const ParticleSearch& job, std::int64_t i,
                                           Classification& known) {
    Real x = job.positions.at<Real>(i, axis);
    if (axis >= job.positions.dimensions) return x;
    const SearchAxis& table = job.axes[axis];
    if (!table.domain.contains(x)) {
      const Boundary side = table.domain.side_of(x);
      if (side != Boundary::periodic || !is_finite(x)) {
        known.is_invalid |= !is_finite(x);
        known.is_absorbed |= side == Boundary::absorbing;
        known.is_beyond_wall |= side == Boundary::error;
        return x;
      }
      x = table.domain.wrapped(x);
      known.wraps = true;
      if (!table.domain.contains(x)) {  // it is too narrow for any float to lie in it
        known.is_invalid = true;
        return x;
      }
    }
    if (table.rank_step != 0 && (x < job.interior.lo[axis] || x >= job.interior.hi[axis])) {
      const auto block = static_cast<int>(table.cuts.block_of(table.domain.cell_of(x)));
      known.owner += (block - table.own_block) * table.rank_step;
    }
    return x;
  }

  /// The tree has the cell.
  HALOARK_INLINE static int owner_in_tree(const OwnerNode* nodes, int root, const Index3& cell) {
    for (int i = root;;) {
      const bool inside = nodes[i].cells.contains(cell);
      if (inside && nodes[i].owner != OwnerNode::inner) return nodes[i].owner;
      i = inside ? i + 1 : nodes[i].end;
    }
  }

  HALOARK_INLINE static int owner_by_bins(const ParticleSearch& job, const Point& x) {
    const CellAndBin found(job, x);
    const bool is_near = found.bin != nullptr;
    if (is_near && found.bin->end == Bin::one_owner) return found.bin->first;
    if (!is_near && job.all_blocks == nullptr) return owner_unknown;
    return owner_in_tree(is_near ? job.owner_nodes : job.all_blocks, is_near ? found.bin->first : 0,
                         found.cell);
  }

  HALOARK_INLINE static void classify(const ParticleSearch& job, std::int64_t i,
                                      Findings& findings) {
    Classification known{job.rank};
    const Vector<Real, 3> x{classify_axis<0>(job, i, known), classify_axis<1>(job, i, known),
                            classify_axis<2>(job, i, known)};
    if (known.is_invalid) return findings.add(i, job.invalid_slot);
    if (known.is_beyond_wall) return findings.add(i, Slot::outside);
    if (known.is_absorbed) return findings.add(i, Slot::removed);
    const int owner =
        job.bins.entries == nullptr ? known.owner : owner_by_bins(job, {x[0], x[1], x[2]});
    if (owner == owner_unknown) return findings.add(i, Slot::beyond_bins);
    if (owner != job.rank) return findings.add(i, slot_of_peer(job, owner), x);
    if (known.wraps) findings.add(i, Slot::wraps_and_stays, x);
  }
};

/// Lists a particle once for each group that wants a ghost of it, by rising slot.
template <class Real>
struct FindGhosts : FindByPosition<Real> {
  HALOARK_INLINE static void classify(const ParticleSearch& job, std::int64_t i,
                                      Findings& findings) {
    const Point x = job.positions.point<Real>(i);
    bool in_domain = true;
    HALOARK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      in_domain &= axis >= job.positions.dimensions || job.axes[axis].domain.contains(x[axis]);
    const Bin* const found = in_domain ? CellAndBin(job, x).bin : nullptr;
    const Bin bin = found != nullptr ? *found : Bin{};

    std::uint32_t last = Slot::outside;
    for (int k = bin.first; k < bin.end; ++k) {
      const GhostNode& node = job.ghost_nodes[k];
      if (node.slot != GhostNode::own_box && last == Slot::outside) break;
      if (node.slot == last || !node.extent.contains(x)) continue;
      last = node.slot;
      if (last != GhostNode::own_box) findings.add(i, last);
    }
    if (last == Slot::outside) findings.add(i, last);
  }
};

struct FindDestinations {
  static constexpr int remove = -1;

  HALOARK_INLINE static std::int64_t destination(const ParticleSearch& job, std::int64_t i) {
    const std::uint64_t entry = job.destinations[i];
    return job.destinations.wide ? static_cast<std::int64_t>(entry)
                                 : static_cast<std::int32_t>(entry);
  }
  HALOARK_INLINE static bool is_interior(const ParticleSearch& job, std::int64_t i) {
    return destination(job, i) == job.rank;
  }
  HALOARK_INLINE static void classify(const ParticleSearch& job, std::int64_t i,
                                      Findings& findings) {
    const std::int64_t rank = destination(job, i);
    if (rank >= 0 && rank < job.ranks)
      return findings.add(i, slot_of_peer(job, static_cast<int>(rank)));
    findings.add(i, rank == remove ? Slot::removed : job.invalid_slot);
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

}  // namespace haloark::detail
