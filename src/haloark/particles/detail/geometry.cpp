#include "haloark/particles/detail/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "haloark/archive/detail/view_growth.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

constexpr std::uint64_t max_particles = std::numeric_limits<std::uint32_t>::max();

double least_float_from(double x) {
  constexpr double largest = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp(x, -largest, largest));
  return nearest >= x ? nearest : std::nextafter(nearest, std::numeric_limits<float>::max());
}

/// A guess and an edge each round a few times, by at most epsilon times the largest number that
/// they meet.
void allow_guesses(DomainAxis& axis) {
  const double scale = static_cast<double>(axis.cells) / (axis.hi - axis.lo);
  const double largest = std::max({std::abs(axis.lo), std::abs(axis.hi), axis.hi - axis.lo,
                                   std::numeric_limits<double>::min()});
  const double doubt = largest * scale * 8 * std::numeric_limits<double>::epsilon();
  if (doubt > 0.25 || !std::isnormal(scale)) return;
  const int bits = -std::ilogb(doubt) - 1;
  if (!std::isnormal(std::ldexp(scale, bits))) return;
  axis.ticks_per_length = std::ldexp(scale, bits);
  axis.inner_bits = (std::int64_t{1} << bits) - 2;
  axis.tick_bits = bits;
}

void check_count(std::uint64_t count) {
  if (count > max_particles)
    fail("a rank can have at most ", max_particles, " particles, not ", count);
}

/// How many coordinates of a position a View could hold; 0 if none.
std::int64_t coordinates_in(const StridedArray& array) {
  const ElementType& type = array.element;
  if (type.number != Number::floating || type.scalar_bytes > 8) return 0;
  if (array.rank == 1) return type.components;
  return array.rank == 2 && type.components == 1 ? array.extents[1] : 0;
}

}  // namespace

Geometry::Geometry(const DecompositionImpl& decomposition, const Domain<3>& domain)
    : grid_(decomposition.grid()) {
  check_usable(decomposition.comm().handle());
  const Point zero{};  // adding it turns -0 into 0
  decomposition.comm().agree({},
                             fingerprint(0, domain.lo + zero, domain.hi + zero,
                                         domain.lower_boundary, domain.upper_boundary),
                             "the domain");
  for (int i = 0; i < grid_.dimensions; ++i) {
    const double lo = domain.lo[i];
    const double hi = domain.hi[i];
    if (!std::isfinite((hi - lo) * static_cast<double>(grid_.cells[i])) || hi <= lo) {
      fail("the domain is [", lo, ", ", hi, ") on axis ", i, "; it must be finite and not empty");
    }
    const auto resolved = [&](Boundary side) {
      if (side != Boundary::from_grid) return side;
      return grid_.periodic[i] ? Boundary::periodic : Boundary::error;
    };
    axes_[i] = {.lo = lo,
                .hi = hi,
                .lowest_float = least_float_from(lo),
                .cells = grid_.cells[i],
                .lower = resolved(domain.lower_boundary[i]),
                .upper = resolved(domain.upper_boundary[i])};
    allow_guesses(axes_[i]);
  }
}

RealBox Geometry::real_box(const Box3& cells) const {
  const Point far = Point::filled(std::numeric_limits<double>::infinity());
  RealBox extent{-far, far};
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    extent.lo[axis] = axes_[axis].edge(cells.lo[axis]);
    extent.hi[axis] = axes_[axis].edge(cells.hi[axis]);
  }
  return extent;
}

std::size_t Geometry::position_views(std::span<const Attribute> attributes) const {
  if (attributes.empty()) fail("the particles' positions are missing");
  const StridedArray first = attributes.front().view().describe();
  if (coordinates_in(first) == grid_.dimensions) return 1;
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    const ViewHandle& view = attributes[std::min<std::size_t>(axis, attributes.size() - 1)].view();
    const StridedArray array = view.describe();
    if (axis < std::ssize(attributes) && coordinates_in(array) == 1 &&
        array.element == first.element)
      continue;
    fail("the positions must be the first View, with ", grid_.dimensions,
         " floats or doubles each, or the first ", grid_.dimensions, " Views, with one each; but ",
         view.name(), " is ", shape_text(array.extents, array.rank), " of ",
         type_name(array.element), axis < std::ssize(attributes) ? "" : " and is the last");
  }
  return grid_.dimensions;
}

Positions Geometry::positions_in(std::span<const Attribute> attributes) const {
  const bool together = position_views(attributes) == 1;
  Positions positions{.dimensions = grid_.dimensions};
  for (int i = 0; i < 3; ++i) {
    const int axis = i < grid_.dimensions ? i : 0;
    const StridedArray array = attributes[together ? 0 : axis].view().describe();
    const std::int64_t step = array.rank == 1 ? array.element.scalar_bytes : array.strides[1];
    positions.data[i] = together && array.data != nullptr ? array.data + axis * step : array.data;
    positions.strides[i] = array.strides[0];
    positions.is_double = array.element.scalar_bytes == 8;
  }
  return positions;
}

StridedArray along(const Positions& positions, int axis, std::int64_t count) {
  return {.data = positions.data[axis],
          .extents = {count, 1, 1, 1, 1},
          .strides = {positions.strides[axis]},
          .element = positions.is_double ? element_type<double>() : element_type<float>()};
}

void check_particles(const Executor& executor, std::size_t count,
                     std::span<const Attribute> attributes, bool for_writing) {
  check_own_variables(attributes);
  for (const Attribute& attribute : attributes) {
    const StridedArray array = attribute.view().describe();
    attribute.view().check_access(executor, array, for_writing);
    if (count > static_cast<std::uint64_t>(array.extents[0])) {
      fail("there cannot be ", count, " particles: ", attribute.view().name(), " has ",
           array.extents[0], why_a_view_is_short);
    }
  }
  check_count(count);
}

void grow_particles(const Executor& executor, std::span<const Attribute> attributes,
                    std::int64_t kept, std::int64_t needed) {
  check_count(needed);
  for (const Attribute& attribute : attributes)
    attribute.view().check_room(attribute.view().describe(), needed);
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const ViewHandle& view = attributes[i].view();
    const StridedArray before = view.describe();
    if (before.extents[0] >= needed) continue;
    grow(executor, view, {.rows = needed + needed / 4, .keep = kept});
    // Copies stay copies, so that each sees the positions wrapped or shifted.
    for (const Attribute& later : attributes.subspan(i + 1)) {
      if (!overlap(later.view().describe(), before)) continue;
      if (later.view().describe() == before && later.view().assign(*view.copy())) continue;
      fail(view.name(), " must grow, but is also passed as a View of another type: pass it once");
    }
  }
}

std::size_t check_rows_apart(std::span<const Attribute> attributes, std::int64_t count,
                             Spans& spans) {
  const auto used = [&](std::size_t i) { return rows(attributes[i].view().describe(), 0, count); };
  spans.clear();
  for (std::size_t i = 0; i < attributes.size(); ++i) spans.add(used(i), i);
  std::size_t first_shared = attributes.size();
  spans.for_each_pair(used, [&](std::size_t i, std::size_t k) {
    const StridedArray a = used(i);
    const StridedArray b = used(k);
    // A View and its copy or column share each particle's own elements, which move alike.
    if (a.strides[0] == b.strides[0] && overlap(rows(a, 0, 1), rows(b, 0, 1))) {
      first_shared = std::min(first_shared, i);
      return;
    }
    if (!overlap(a, b)) return;
    fail(attributes[i].view().name(), " and ", attributes[k].view().name(),
         " overlap, so that different particles share an element");
  });
  return first_shared;
}

}  // namespace haloark::detail
