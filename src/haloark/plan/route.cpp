#include "haloark/plan/route.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

using BoxesByRank = std::map<int, std::vector<Box3>>;

/// The periodic images that any block's ghosts can reach, counted in whole grids.
Box3 reachable_images(const Grid& grid, const Widths& widths) {
  Box3 images{{}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    for (const std::int64_t width : {widths.lower[axis], widths.upper[axis]}) {
      if (width < 0 || width > 1 << 16) fail("a ghost width must be from 0 to 65536, not ", width);
    }
    if (!grid.periodic[axis]) continue;
    const std::int64_t cells = grid.cells[axis];
    images.lo[axis] -= (widths.lower[axis] + cells - 1) / cells;
    images.hi[axis] += (widths.upper[axis] + cells - 1) / cells;
  }
  if (images.size() > max_periodic_images) {
    fail("these ghosts reach ", images.size(), " periodic images of the ",
         shape_text(grid.cells, grid.dimensions), " grid; the limit is ", max_periodic_images);
  }
  return images;
}

std::vector<Route::Peer> peers(const BoxesByRank& boxes_by_rank) {
  std::vector<Route::Peer> list;
  for (const auto& [rank, boxes] : boxes_by_rank) list.push_back({rank, boxes});
  return list;
}

}  // namespace

Route fill_route(const Partition& partition, int rank, const Widths& widths) {
  const Box3 images = reachable_images(partition.grid(), widths);
  const Box3 owned = partition.box(rank);
  if (owned.empty()) return {};

  // Both ends walk the images in one order, and two blocks meet at most once in each.
  Route route;
  BoxesByRank sends;
  BoxesByRank receives;
  for_each_index(images, [&](const Index3& image) {
    const Index3 shift = image * partition.grid().cells;

    const Box3 wanted = shifted(grown(owned, widths), -shift);
    for (const Block& owner : partition.overlapping(wanted)) {
      const Box3 source = intersection(wanted, owner.box);
      if (owner.rank != rank) {
        receives[owner.rank].push_back(shifted(source, shift));
      } else if (image != Index3{}) {
        route.copies.push_back({source, shifted(source, shift)});
      }
    }

    const Box3 within_reach = grown(shifted(owned, shift), {widths.upper, widths.lower});
    for (const Block& reader : partition.overlapping(within_reach)) {
      if (reader.rank == rank) continue;
      sends[reader.rank].push_back(intersection(owned, shifted(grown(reader.box, widths), -shift)));
    }
  });
  route.sends = peers(sends);
  route.receives = peers(receives);
  return route;
}

Route reversed(Route route) {
  std::swap(route.sends, route.receives);
  for (Route::Copy& copy : route.copies) std::swap(copy.from, copy.to);
  return route;
}

std::vector<int> disjoint_waves(std::span<const Box3> boxes) {
  // Faces before edges before corners: the seven boxes that meet in a corner then make seven waves.
  std::vector<std::size_t> largest_first(boxes.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{}, [&](auto i) { return boxes[i].size(); });

  std::vector<std::vector<Box3>> waves;
  std::vector<int> wave_of(boxes.size());
  for (const std::size_t i : largest_first) {
    const auto is_apart = [&](const Box3& other) { return intersection(boxes[i], other).empty(); };
    auto wave = std::ranges::find_if(
        waves, [&](const auto& members) { return std::ranges::all_of(members, is_apart); });
    if (wave == waves.end()) wave = waves.emplace(wave);
    wave->push_back(boxes[i]);
    wave_of[i] = static_cast<int>(wave - waves.begin());
  }
  return wave_of;
}

}  // namespace haloark::detail
