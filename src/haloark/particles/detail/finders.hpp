#pragma once

#include <cstdint>
#include <type_traits>

#include "haloark/particles/detail/search.hpp"

// A finder has `is_interior`, which cheaply passes over most particles, and `classify` for the
// rest. Neither changes a position.
namespace haloark::detail {

HALOARK_INLINE std::uint32_t slot_of_peer(const ParticleSearch& job, int rank) {
  if (const std::uint32_t* const slot = job.peer_slots.find(rank)) return *slot;
  if (job.new_peers != nullptr && job.new_peers[rank] == 0) job.new_peers[rank] = 1;
  return Slot::new_peer;
}

/// The coordinates are inside the domain.
template <class Scalar>
HALOARK_INLINE Index3 cell_at(const ParticleSearch& job, const Vector<Scalar, 3>& x) {
  Index3 cell{};
  HALOARK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < job.positions.dimensions) cell[axis] = job.axes[axis].domain.cell_of(x[axis]);
  }
  return cell;
}

HALOARK_INLINE const Bin* bin_of(const ParticleSearch& job, const Index3& cell) {
  std::int64_t key = 0;
  HALOARK_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    key += (cell[axis] >> job.axes[axis].bin_shift) * job.axes[axis].bin_step;
  return job.bins.find(key);
}

template <class Real>
struct FindByPosition {
  HALOARK_INLINE static bool is_interior(const ParticleSearch& job, std::int64_t i) {
    return job.interior.contains(job.positions.point<Real>(i));
  }
};

template <class Integer>
struct FindByCell {
  /// Free of branches.
  HALOARK_INLINE static bool is_within(std::int64_t cell, std::int64_t lo, std::int64_t hi) {
    return static_cast<std::uint64_t>(wrapping_sum(cell, -lo)) <
           static_cast<std::uint64_t>(hi - lo);
  }

  HALOARK_INLINE static bool is_interior(const ParticleSearch& job, std::int64_t i) {
    Box3 box = job.interior_cells;
    if (job.positions.block_numbers.data != nullptr) {
      const Box3* const block = job.positions.block_of(i);
      if (block == nullptr) return false;
      box = {{}, block->hi - block->lo};
    }
    int inside = 1;
    HALOARK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      inside &= static_cast<int>(axis >= job.positions.dimensions) |
                static_cast<int>(
                    is_within(job.positions.at<Integer>(i, axis), box.lo[axis], box.hi[axis]));
    }
    return inside != 0;
  }
};

/// Lists the particles that leave, get new coordinates, or have no owner.
template <class Scalar>
struct FindOwners
    : std::conditional_t<std::is_integral_v<Scalar>, FindByCell<Scalar>, FindByPosition<Scalar>> {
  static constexpr bool by_cell = std::is_integral_v<Scalar>;
  static constexpr int owner_unknown = -1;
  static constexpr int in_gap = -2;

  /// What is known of a particle after some of its axes.
  struct Classification {
    int owner;  // on a uniform partition
    Fate fate = Fate::inside;
    std::uint32_t note = 0;
    Index3 corner{};  // of its new block
  };

  /// Gives the folded coordinate.
  template <int axis>
  HALOARK_INLINE static Coordinate<Scalar> classify_axis(const ParticleSearch& job, std::int64_t i,
                                                         Classification& known) {
    if (axis >= job.positions.dimensions) return 0;
    Coordinate<Scalar> x = job.positions.coordinate<Scalar>(i, axis);
    const SearchAxis& table = job.axes[axis];
    if (!table.domain.contains(x)) {
      bool flipped = false;
      const Fate fate = table.domain.fold(x, flipped);
      if (fate > known.fate) known.fate = fate;
      if (fate != Fate::folded) return x;
      known.note |= Note::changed | (flipped ? Note::flipped << axis : 0);
    }
    if (table.rank_step == 0) return x;
    if constexpr (!by_cell) {
      if (x >= job.interior.lo[axis] && x < job.interior.hi[axis]) return x;
    }
    const auto block = static_cast<int>(table.cuts.block_of(table.domain.cell_of(x)));
    known.owner += (block - table.own_block) * table.rank_step;
    if constexpr (by_cell) known.corner[axis] = table.cuts.start_of(block);
    return x;
  }

  /// Where local cells are searched, no bin is marked as having one owner.
  HALOARK_INLINE static void classify_by_bins(const ParticleSearch& job, const Index3& cell,
                                              Classification& known) {
    const Bin* const bin = bin_of(job, cell);
    const bool is_near = bin != nullptr;
    if (is_near && bin->end == Bin::one_owner) {
      known.owner = bin->first;
    } else if (!is_near && job.all_blocks == nullptr) {
      known.owner = owner_unknown;
    } else if (const OwnerNode* const block = block_with(is_near ? job.owner_nodes : job.all_blocks,
                                                         is_near ? bin->first : 0, cell)) {
      known.owner = block->owner;
      if (!by_cell || job.positions.blocks == nullptr) return;
      known.corner = block->cells.lo;
      known.note += block->number * Note::block;
    } else {
      known.owner = in_gap;
    }
  }

  HALOARK_INLINE static void classify(const ParticleSearch& job, std::int64_t i,
                                      Findings& findings) {
    Classification known{job.rank};
    Vector<Coordinate<Scalar>, 3> x{classify_axis<0>(job, i, known),
                                    classify_axis<1>(job, i, known),
                                    classify_axis<2>(job, i, known)};
    if (known.fate == Fate::invalid) return findings.add(i, job.invalid_slot);
    if (known.fate == Fate::beyond_wall) return findings.add(i, Slot::outside);
    if (known.fate == Fate::absorbed) return findings.add(i, Slot::removed);
    if (job.within_reach != nullptr || job.bins.entries != nullptr) {
      const Index3 cell = cell_at(job, x);
      if (job.within_reach != nullptr && block_with(job.within_reach, 0, cell) == nullptr)
        return findings.add(i, Slot::beyond_reach);
      if (job.bins.entries != nullptr) classify_by_bins(job, cell, known);
      if (known.owner < 0)
        return findings.add(i, known.owner == in_gap ? job.gap_slot : Slot::beyond_bins);
    }
    if constexpr (by_cell) {
      if (job.positions.blocks != nullptr) {
        x -= known.corner;
        known.note |= Note::changed;
      }
    }
    const bool stays = known.owner == job.rank;
    if (stays && known.note == 0) return;
    const std::uint32_t slot = stays ? Slot::wraps_and_stays : slot_of_peer(job, known.owner);
    if (slot == Slot::held_back) return;
    findings.add(i, slot,
                 Vector<Scalar, 3>{static_cast<Scalar>(x[0]), static_cast<Scalar>(x[1]),
                                   static_cast<Scalar>(x[2])},
                 known.note);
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
    const Bin* const found = in_domain ? bin_of(job, cell_at(job, x)) : nullptr;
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
  if (job.kind == ParticleSearch::Kind::ghosts)
    return job.positions.scalar_bytes == 8 ? visit(FindGhosts<double>())
                                           : visit(FindGhosts<float>());
  with_scalar(job.positions, [&](auto scalar) { visit(FindOwners<decltype(scalar)>()); });
}

}  // namespace haloark::detail
