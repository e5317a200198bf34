#pragma once

#include <cstdint>
#include <type_traits>

#include "haloark/core/box.hpp"
#include "haloark/particles/detail/owners.hpp"

namespace haloark {

/// As a destination, takes the particle out of the simulation.
inline constexpr int remove_particle = -1;
/// The owner of a particle that a migration would refuse.
inline constexpr int no_owner = -2;

/// Where a migration puts a particle.
template <int Dim>
struct Location {
  int rank = no_owner;  ///< or `remove_particle`, if a migration would remove it
  int block = 0;        ///< its number among that rank's blocks
  Index<Dim> cell{};    ///< after any wrapping and reflection, from the grid's origin
  Index<Dim> corner{};  ///< the first cell of that block
};

/// Finds owners in your own kernels, by a Migration's rule. Get it from Migration::locator, and
/// copy it into kernels on that object's instance. It follows `set_domain`, and holds while the
/// object lives.
template <int Dim>
class Locator {
 public:
  /// Of a position.
  template <class Real>
  HALOARK_INLINE Location<Dim> at_position(const Vector<Real, Dim>& position) const {
    static_assert(std::is_floating_point_v<Real>, "haloark: for integers, use at_cell");
    return locate(position);
  }

  /// Of a cell, counted from the grid's origin.
  HALOARK_INLINE Location<Dim> at_cell(const Index<Dim>& cell) const { return locate(cell); }

  // For haloark's own use.
  Locator(const detail::SearchAxis* axes, const detail::OwnerNode* blocks, int rank_in_gaps)
      : axes_(axes), blocks_(blocks), rank_in_gaps_(rank_in_gaps) {}

 private:
  template <class Scalar>
  HALOARK_INLINE Location<Dim> locate(Vector<Scalar, Dim> x) const {
    using detail::Fate;
    Fate fate = Fate::inside;
    for (int axis = 0; axis < Dim; ++axis) {
      bool flipped = false;
      const detail::DomainAxis& domain = axes_[axis].domain;
      const Fate own = domain.contains(x[axis]) ? Fate::inside : domain.fold(x[axis], flipped);
      if (own > fate) fate = own;
    }
    if (fate > Fate::folded) return {fate == Fate::absorbed ? remove_particle : no_owner};

    Location<Dim> found{0};
    detail::Index3 cell{};
    for (int axis = 0; axis < Dim; ++axis) {
      const detail::SearchAxis& table = axes_[axis];
      found.cell[axis] = cell[axis] = table.domain.cell_of(x[axis]);
      if (table.rank_step == 0) continue;
      const std::int64_t block = table.cuts.block_of(cell[axis]);
      found.rank += static_cast<int>(block) * table.rank_step;
      found.corner[axis] = table.cuts.start_of(block);
    }
    if (blocks_ == nullptr) return found;
    const detail::OwnerNode* const block = block_with(blocks_, 0, cell);
    if (block == nullptr) return {rank_in_gaps_, 0, found.cell};
    found.rank = block->owner;
    found.block = block->number;
    for (int axis = 0; axis < Dim; ++axis) found.corner[axis] = block->cells.lo[axis];
    return found;
  }

  const detail::SearchAxis* axes_;
  const detail::OwnerNode* blocks_;  // null on a uniform partition
  int rank_in_gaps_;
};

}  // namespace haloark
