#include "haloark/particles/detail/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

float least_float_from(double x) {
  constexpr float largest = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp<double>(x, -largest, largest));
  return nearest >= x ? nearest : std::nextafter(nearest, largest);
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

/// Adding 0 turns -0 into 0.
std::uint64_t signature_of(const Domain<3>& domain) {
  std::uint64_t print = fingerprint(0, domain.lo + Point{}, domain.hi + Point{},
                                    domain.lower_boundary, domain.upper_boundary);
  for (std::vector<double> edges : domain.edges) {
    for (double& edge : edges) edge += 0.0;
    print = checksum(std::as_bytes(std::span(edges)), print);
  }
  return print;
}

void check_edges(const Domain<3>& domain, int axis, std::int64_t cells) {
  const std::vector<double>& edges = domain.edges[axis];
  if (edges.empty()) return;
  if (std::ssize(edges) != cells + 1)
    fail("axis ", axis, " has ", cells, " cells, so it needs ", cells + 1, " edges, not ",
         edges.size());
  for (std::int64_t i = 0; i < cells; ++i) {
    if (edges[i] < edges[i + 1]) continue;
    fail("the edges of axis ", axis, " must rise, but number ", i, " is ", exact_text(edges[i]),
         " and the next is ", exact_text(edges[i + 1]));
  }
  if (edges.front() == domain.lo[axis] && edges.back() == domain.hi[axis]) return;
  fail("the edges of axis ", axis, " go from ", exact_text(edges.front()), " to ",
       exact_text(edges.back()), ", but `lo` and `hi` are ", exact_text(domain.lo[axis]), " and ",
       exact_text(domain.hi[axis]), "; make them the same, or leave both at 0");
}

}  // namespace

Geometry::Geometry(const Grid& grid, const Domain<3>& domain)
    : grid_(grid),
      edges_(std::make_shared<std::array<std::vector<double>, 3>>(std::to_array(domain.edges))),
      signature_(signature_of(domain)) {
  for (int i = 0; i < grid_.dimensions; ++i) {
    check_edges(domain, i, grid_.cells[i]);
    const double lo = domain.lo[i];
    const double hi = domain.hi[i];
    if (!std::isfinite((hi - lo) * static_cast<double>(grid_.cells[i])) || hi <= lo) {
      fail("the domain is [", lo, ", ", hi, ") on axis ", i, "; it must be finite and not empty");
    }
    const auto resolved = [&](Boundary side) {
      if (side != Boundary::from_grid) return side;
      return grid_.periodic[i] ? Boundary::periodic : Boundary::error;
    };
    const double highest = std::nextafter(hi, lo);
    axes_[i] = {.lo = lo,
                .hi = hi,
                .highest = highest,
                .lowest_float = least_float_from(lo),
                .highest_float = -least_float_from(-highest),
                .cells = grid_.cells[i],
                .lower = resolved(domain.lower_boundary[i]),
                .upper = resolved(domain.upper_boundary[i])};
    if (domain.edges[i].empty()) {
      allow_guesses(axes_[i]);
    } else {
      axes_[i].edges = (*edges_)[i].data();
    }
  }
}

Geometry Geometry::agreed(const Communicator& comm, const Grid& grid, const Domain<3>& domain,
                          const std::optional<std::string>& failure) {
  check_usable(comm.handle());
  comm.agree(failure, signature_of(domain), "the domain");
  return {grid, domain};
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

Grid Geometry::wrapping_at(int sides) const {
  Grid grid = grid_;
  for (int i = 0; i < 3; ++i)
    grid.periodic[i] =
        std::ranges::count(std::array{axes_[i].lower, axes_[i].upper}, Boundary::periodic) >= sides;
  return grid;
}

bool Geometry::holds_floats() const {
  return std::ranges::all_of(
      axes_, [](const DomainAxis& axis) { return axis.lowest_float <= axis.highest_float; });
}

bool Geometry::reflects() const {
  return std::ranges::any_of(axes_, [](const DomainAxis& axis) {
    return axis.lower == Boundary::reflecting || axis.upper == Boundary::reflecting;
  });
}

}  // namespace haloark::detail
