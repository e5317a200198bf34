#include "haloark/particles/neighbourhood.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "haloark/core/fail.hpp"
#include "haloark/plan/grid_route.hpp"

namespace haloark::detail {
namespace {

Extent widened(Extent extent, double by, const Point& offset = {}) {
  extent.lo += offset - Point::filled(by);
  extent.hi += offset + Point::filled(by);
  return extent;
}

}  // namespace

Neighbourhood::Neighbourhood(const Space& space, const Layout& layout, double cutoff) {
  if (!std::isfinite(cutoff) || cutoff < 0)
    fail("the cutoff is ", cutoff, "; it must be finite and not negative");
  Grid grid = space.grid();
  Index3 reach{};
  Point period{};
  for (int i = 0; i < grid.dimensions; ++i) {
    const DomainAxis& axis = space.axis(i);
    grid.periodic[i] = axis.lower == Boundary::periodic && axis.upper == Boundary::periodic;
    period[i] = axis.hi - axis.lo;
    // In whole cells, so that both ranks of a pair agree on it.
    const double periods = std::min(cutoff / period[i], grid.periodic[i] ? 32.0 : 1.0);
    if (periods == 32)
      fail("the cutoff is ", cutoff, "; it must be less than 32 periods of ", period[i]);
    reach[i] = static_cast<std::int64_t>(periods * static_cast<double>(grid.cells[i])) + 1;
  }

  using Key = std::tuple<int, std::int64_t, std::int64_t, std::int64_t>;  // rank and image
  std::map<Key, std::map<int, Box3>> near;
  for (const Box3& own : layout.blocks()) {
    if (own.empty()) continue;
    zones.push_back({space.extent_of(own)});
    for_each_index(images_within(grid, {reach, reach}), [&](const Index3& image) {
      for (const Block& block : layout.partition().overlapping(
               shifted(grown(own, {reach, reach}), -image * grid.cells))) {
        if (block.rank == layout.comm().rank() && image == Index3{}) continue;
        near[{block.rank, image[0], image[1], image[2]}][block.number] = block.box;
      }
    });
  }
  for (const auto& [key, blocks] : near) {
    const auto [rank, x, y, z] = key;
    const Point offset =
        period * Point{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
    for (const auto& [number, box] : blocks) {
      zones.push_back(
          {widened(space.extent_of(box), cutoff, offset), static_cast<int>(groups.size())});
    }
    groups.push_back({rank, offset});
  }
  if (!layout.blocks().empty())
    quiet = widened(space.extent_of(std::ranges::max(layout.blocks(), {}, &Box3::size)), -cutoff);
}

}  // namespace haloark::detail
