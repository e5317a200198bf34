#include "haloark/particles/detail/neighbourhood.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {
namespace {

RealBox widened(RealBox extent, double by, const Point& offset = {}) {
  extent.lo += offset - Point::filled(by);
  extent.hi += offset + Point::filled(by);
  return extent;
}

}  // namespace

Neighbourhood::Neighbourhood(const Geometry& geometry, const DecompositionImpl& decomposition,
                             double cutoff) {
  if (!std::isfinite(cutoff) || cutoff < 0)
    fail("the cutoff is ", cutoff, "; it must be finite and not negative");
  Grid grid = geometry.grid();
  Index3 reach{};
  Point period{};
  for (int i = 0; i < grid.dimensions; ++i) {
    const DomainAxis& axis = geometry.axis(i);
    grid.periodic[i] = axis.lower == Boundary::periodic && axis.upper == Boundary::periodic;
    period[i] = axis.hi - axis.lo;
    // The reach is counted in whole cells, so that both ranks of a pair agree on it.
    const double periods = std::min(cutoff / period[i], grid.periodic[i] ? 32.0 : 1.0);
    if (periods == 32)
      fail("the cutoff is ", cutoff, "; it must be less than 32 periods of ", period[i]);
    reach[i] = static_cast<std::int64_t>(periods * static_cast<double>(grid.cells[i])) + 1;
  }

  using Key = std::tuple<int, std::int64_t, std::int64_t, std::int64_t>;  // rank and image
  std::map<Key, std::map<int, Box3>> near;
  for (const Box3& own : decomposition.blocks()) {
    if (own.empty()) continue;
    nodes.push_back({geometry.real_box(own)});
    for_each_index(images_within(grid, {reach, reach}), [&](const Index3& image) {
      for (const Block& block : decomposition.partition().overlapping(
               shifted(grown(own, {reach, reach}), -image * grid.cells))) {
        if (block.rank == decomposition.comm().rank() && image == Index3{}) continue;
        near[{block.rank, image[0], image[1], image[2]}][block.number] = block.box;
      }
    });
  }
  for (const auto& [key, blocks] : near) {
    const auto [rank, x, y, z] = key;
    const Point offset =
        period * Point{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
    for (const auto& [number, box] : blocks) {
      nodes.push_back(
          {widened(geometry.real_box(box), cutoff, offset), static_cast<int>(groups.size())});
    }
    groups.push_back({rank, offset});
  }
  if (!decomposition.blocks().empty())
    interior = widened(geometry.real_box(std::ranges::max(decomposition.blocks(), {}, &Box3::size)),
                       -cutoff);
}

}  // namespace haloark::detail
