#include "haloark/plan/route.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace haloark::detail {
namespace {

struct Contribution {
  Spot target;
  Route::Term term;
};

/// The rank's own first, then by rising rank: the order in which they are added.
std::vector<Contribution> contributions_of(const Route& route) {
  std::vector<Contribution> all;
  all.reserve(route.copies.size());
  for (const Route::Copy& copy : route.copies) all.push_back({copy.to, {.part = copy.from}});
  for (int peer = 0; peer < std::ssize(route.receives); ++peer) {
    for (int spot = 0; const Spot& target : route.receives[peer].spots) {
      all.push_back({target, {peer, spot++, target}});
    }
  }
  return all;
}

/// A region, and the contributions that reach into it.
struct Cell {
  Box3 region;
  std::vector<const Contribution*> within;
};

/// The two sides of a plane along which some contribution ends. Cutting the first axes first keeps
/// a host View's rows long.
std::optional<std::pair<Box3, Box3>> halves(const Cell& cell) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const Contribution* contribution : cell.within) {
      const Box3& box = contribution->target.box;
      for (const std::int64_t plane : {box.lo[axis], box.hi[axis]}) {
        if (plane <= cell.region.lo[axis] || plane >= cell.region.hi[axis]) continue;
        std::pair sides{cell.region, cell.region};
        sides.first.hi[axis] = sides.second.lo[axis] = plane;
        return sides;
      }
    }
  }
  return std::nullopt;
}

Route::Sum sum_over(int block, const Cell& cell) {
  Route::Sum sum{{block, cell.region}, {}};
  for (const Contribution* contribution : cell.within) {
    Route::Term& term = sum.terms.emplace_back(contribution->term);
    term.part.box = shifted(cell.region, term.part.box.lo - contribution->target.box.lo);
  }
  return sum;
}

/// Cuts each block until every contribution covers a region wholly or not at all.
void plan_box_sums(Route& route) {
  const std::vector<Contribution> contributions = contributions_of(route);
  std::map<int, Cell> blocks;
  for (const Contribution& contribution : contributions) {
    Cell& cell = blocks[contribution.target.block];
    cell.region =
        cell.within.empty() ? contribution.target.box : hull(cell.region, contribution.target.box);
    cell.within.push_back(&contribution);
  }
  for (const auto& [block, whole] : blocks) {
    for (std::vector<Cell> waiting{whole}; !waiting.empty();) {
      const Cell cell = std::move(waiting.back());
      waiting.pop_back();
      const auto sides = halves(cell);
      if (!sides) {
        if (!cell.within.empty()) route.sums.push_back(sum_over(block, cell));
        continue;
      }
      for (const Box3& side : {sides->second, sides->first}) {
        std::ranges::copy_if(
            cell.within, std::back_inserter(waiting.emplace_back(Cell{side, {}}).within),
            [&](auto* one) { return !intersection(one->target.box, side).empty(); });
      }
    }
  }
}

/// Groups the rows by which peers contribute to them.
void plan_row_sums(Route& route) {
  struct Addend {
    std::int64_t target;
    int peer;
    std::int64_t source;
  };
  std::vector<Addend> addends;
  for (const auto& [target, term] : contributions_of(route)) {
    for (std::int64_t k = 0; k < target.box.size(); ++k) {
      const std::int64_t source =
          term.peer == Route::Term::own ? route.rows[term.part.box.lo[0] + k] : k;
      addends.push_back({route.rows[target.box.lo[0] + k], term.peer, source});
    }
  }
  std::ranges::stable_sort(addends, {}, &Addend::target);

  std::map<std::vector<int>, std::vector<const Addend*>> first_addends;
  std::vector<int> peers;
  for (std::size_t first = 0; first < addends.size(); first += peers.size()) {
    peers.clear();
    for (std::size_t i = first; i < addends.size() && addends[i].target == addends[first].target;
         ++i) {
      peers.push_back(addends[i].peer);
    }
    first_addends[peers].push_back(&addends[first]);
  }
  for (const auto& [group, firsts] : first_addends) {
    Route::Sum sum{add_rows(route, firsts, [](const Addend* first) { return first->target; }), {}};
    for (std::size_t i = 0; i < group.size(); ++i) {
      sum.terms.push_back({group[i], 0, add_rows(route, firsts, [i](const Addend* first) {
                             return first[i].source;
                           })});
    }
    route.sums.push_back(std::move(sum));
  }
}

}  // namespace

Route way_back(Route route) {
  std::swap(route.sends, route.receives);
  for (Route::Copy& copy : route.copies) std::swap(copy.from, copy.to);
  route.rows.empty() ? plan_box_sums(route) : plan_row_sums(route);
  return route;
}

}  // namespace haloark::detail
