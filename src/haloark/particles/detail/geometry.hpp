#pragma once

#include <array>
#include <span>

#include "haloark/core/detail/overlap.hpp"
#include "haloark/device/attribute.hpp"
#include "haloark/grid/detail/decomposition_impl.hpp"
#include "haloark/particles/detail/positions.hpp"
#include "haloark/particles/domain.hpp"

namespace haloark::detail {

/// A grid laid over a domain.
class Geometry {
 public:
  /// Collective. Throws unless all ranks give the same, possible domain.
  Geometry(const DecompositionImpl& decomposition, const Domain<3>& domain);

  const Grid& grid() const { return grid_; }
  const DomainAxis& axis(int number) const { return axes_[number]; }

  RealBox real_box(const Box3& cells) const;

  /// How many of the first Views hold the positions. Throws if they cannot.
  std::size_t position_views(std::span<const Attribute> attributes) const;
  Positions positions_in(std::span<const Attribute> attributes) const;

 private:
  Grid grid_;
  std::array<DomainAxis, 3> axes_;
};

/// The first `count` positions along one axis, as an array of scalars.
StridedArray along(const Positions& positions, int axis, std::int64_t count);

/// Throws unless kernels can use the first `count` particles of every View.
void check_particles(const Executor& executor, std::size_t count,
                     std::span<const Attribute> attributes, bool for_writing);

/// Grows the Views that have fewer than `needed` rows, with some to spare, keeping `kept`. If one
/// cannot grow, it throws and none does.
void grow_particles(const Executor& executor, std::span<const Attribute> attributes,
                    std::int64_t kept, std::int64_t needed);

/// Throws if, among the first `count`, one particle's element in a View is another's in another.
/// Gives the first View that shares elements with another all the same, or the number of Views.
std::size_t check_rows_apart(std::span<const Attribute> attributes, std::int64_t count,
                             Spans& spans);

}  // namespace haloark::detail
