// Every rank's route is planned and carried out in one process, on maps from points to values.
#include <algorithm>
#include <array>
#include <map>

#include "haloark/plan/listed_partition.hpp"
#include "haloark/plan/uniform_partition.hpp"
#include "support/checks.hpp"
#include "support/drawn_grid.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using namespace haloark::detail;
using Key = std::array<std::int64_t, 5>;  // rank, block, point
using World = std::map<Key, std::int64_t>;
using Values = std::function<std::int64_t(const Block&, const Index3&)>;

constexpr std::int64_t sentinel = -1;

Key key(int rank, int block, const Index3& point) {
  return {rank, block, point[0], point[1], point[2]};
}

std::vector<Key> keys_in(int rank, const Spot& spot) {
  std::vector<Key> keys;
  for_each_index(spot.box,
                 [&](const Index3& point) { keys.push_back(key(rank, spot.block, point)); });
  return keys;
}

struct Drawn {
  Drawn() : Drawn(draw_grid(static_cast<int>(draw(1, 3)), 5), static_cast<int>(draw(1, 6))) {}
  Drawn(const Grid& whole, int count) : grid(whole), ranks(count) {
    if (draw_flag()) {
      partition = std::make_unique<ListedPartition>(grid, draw_blocks(grid, ranks));
    } else {
      partition = std::make_unique<UniformPartition>(
          grid, ranks, Index3{0, grid.dimensions < 2 ? 1 : 0, grid.dimensions < 3 ? 1 : 0});
    }
  }

  Pattern pattern() const { return draw_pattern(grid.dimensions, grid.dimensions == 3 ? 2 : 6); }

  World world(const Pattern& pattern, const Values& values) const {
    World all;
    for (int rank = 0; rank < ranks; ++rank) {
      for (int number = 0; const Box3& box : partition->boxes_of(rank)) {
        const Block block{rank, number++, box};
        for_each_index(held_by(grid, box, pattern), [&](const Index3& point) {
          all[key(rank, block.number, point)] = values(block, point);
        });
      }
    }
    return all;
  }

  std::vector<Route> routes(const std::function<Route(int)>& plan) const {
    std::vector<Route> all;
    all.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) all.push_back(plan(rank));
    return all;
  }

  std::int64_t right_value(const Pattern& pattern, const Index3& point) const {
    const auto original = original_of(grid, pattern.centring, point);
    return original ? number_of(grid, *original) : sentinel;
  }

  World owners_only(const Pattern& pattern) const {
    return world(pattern, [&](const Block& block, const Index3& point) {
      return owns(grid, block.box, pattern.centring, point) ? right_value(pattern, point)
                                                            : sentinel;
    });
  }

  Grid grid;
  int ranks;
  std::unique_ptr<Partition> partition;
};

/// The sender's spot that matches spot `i` of what `rank` receives from `sender`.
const Spot& sent_spot(const std::vector<Route>& routes, int sender, int rank, std::size_t i) {
  const auto& sends = routes[sender].sends;
  return sends.at(std::ranges::find(sends, rank, &Route::Peer::rank) - sends.begin()).spots.at(i);
}

/// Throws or fails if a message is unmatched, or a point is outside its View or written twice.
World delivered(const std::vector<Route>& routes, const World& sources, World targets) {
  std::set<Key> written;
  std::int64_t unmatched = 0;
  const auto copy = [&](int from_rank, const Spot& from, int to_rank, const Spot& to) {
    EXPECT_EQ(from.box.hi - from.box.lo, to.box.hi - to.box.lo);
    const std::vector<Key> read = keys_in(from_rank, from);
    for (std::size_t k = 0; const Key& target : keys_in(to_rank, to)) {
      targets.at(target) = sources.at(read.at(k++));
      EXPECT_TRUE(written.insert(target).second);
    }
  };
  for (int rank = 0; const Route& route : routes) {
    for (const auto& [from, to] : route.copies) copy(rank, from, rank, to);
    for (const auto& [sender, spots] : route.receives) {
      for (std::size_t i = 0; i < spots.size(); ++i)
        copy(sender, sent_spot(routes, sender, rank, i), rank, spots[i]);
      unmatched -= std::ssize(spots);
    }
    for (const Route::Peer& peer : route.sends) unmatched += std::ssize(peer.spots);
    ++rank;
  }
  EXPECT_EQ(unmatched, 0);
  return targets;
}

World summed(const std::vector<Route>& routes, const World& before) {
  World after = before;
  std::set<Key> written;
  for (int rank = 0; const Route& route : routes) {
    for (const auto& [target, terms] : route.sums) {
      const std::vector<Key> targets = keys_in(rank, target);
      for (const Key& one : targets) EXPECT_TRUE(written.insert(one).second);
      for (const auto& [peer, spot, part] : terms) {
        std::vector<Key> read = keys_in(rank, part);
        if (peer != Route::Term::own) {
          const Route::Peer& sender = route.receives.at(peer);
          const Spot& sent = sent_spot(routes, sender.rank, rank, spot);
          read =
              keys_in(sender.rank,
                      {sent.block, shifted(part.box, sent.box.lo - sender.spots.at(spot).box.lo)});
        }
        for (std::size_t k = 0; k < targets.size(); ++k)
          after.at(targets[k]) += before.at(read.at(k));
      }
    }
    ++rank;
  }
  return after;
}

TEST(Route, FillsWhatTheStencilCoversAndNothingElse) {
  check_property(2000, [] {
    const Drawn drawn;
    const Pattern pattern = drawn.pattern();
    const World start = drawn.owners_only(pattern);
    const auto routes =
        drawn.routes([&](int rank) { return fill_route(*drawn.partition, rank, pattern); });
    return delivered(routes, start,
                     start) == drawn.world(pattern, [&](const Block& block, const Index3& point) {
      return is_covered(drawn.grid, block.box, pattern, point) ? drawn.right_value(pattern, point)
                                                               : sentinel;
    });
  });
}

TEST(Route, BackAddsEachCoveredCopyToItsOwnerOnce) {
  check_property(1000, [] {
    const Drawn drawn;
    const Pattern pattern = drawn.pattern();
    const Values weight = [](const Block& block, const Index3& p) {
      return static_cast<std::int64_t>(
          scramble(block.rank + 7 * block.number + 101 * p[0] + 10007 * p[1] + 1000003 * p[2]) %
          100000);
    };
    std::map<std::int64_t, std::int64_t> totals;
    const World start = drawn.world(pattern, [&](const Block& block, const Index3& point) {
      if (is_covered(drawn.grid, block.box, pattern, point))
        totals[drawn.right_value(pattern, point)] += weight(block, point);
      return weight(block, point);
    });
    const auto routes = drawn.routes(
        [&](int rank) { return way_back(fill_route(*drawn.partition, rank, pattern)); });
    return summed(routes, start) ==
           drawn.world(pattern, [&](const Block& block, const Index3& point) {
             return owns(drawn.grid, block.box, pattern.centring, point)
                        ? totals[drawn.right_value(pattern, point)]
                        : weight(block, point);
           });
  });
}

// After each axis, a boundary condition gives that axis' wall ghosts a value of their position.
TEST(Route, AxisByAxisCarriesEarlierGhostsAndWalls) {
  check_property(1000, [] {
    const Drawn drawn;
    const Grid& grid = drawn.grid;
    Pattern pattern = drawn.pattern();
    const auto final_value = [&](Index3 point) {
      for (int axis = 0; axis < 3; ++axis) {
        if (grid.periodic[axis]) point[axis] = (point[axis] + 60) % grid.cells[axis];
      }
      const std::int64_t inside = drawn.right_value(pattern, point);
      return inside != sentinel ? inside
                                : 1'000'000 + 10'000 * point[0] + 100 * point[1] + point[2];
    };
    World world = drawn.owners_only(pattern);
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      pattern.axis = axis;
      world = delivered(
          drawn.routes([&](int rank) { return fill_route(*drawn.partition, rank, pattern); }),
          world, world);
      drawn.world(pattern, [&](const Block& block, const Index3& point) {
        Index3 along{};
        along[axis] = point[axis];
        Index3 later = point;
        for (int done = 0; done <= axis; ++done) later[done] = block.box.lo[done];
        const bool is_set = !original_of(grid, pattern.centring, along) &&
                            owns(grid, block.box, pattern.centring, later);
        if (is_set) world.at(key(block.rank, block.number, point)) = final_value(point);
        return 0;
      });
    }
    return world == drawn.world(pattern, [&](const Block&, const Index3& point) {
      return final_value(point);
    });
  });
}

TEST(Route, RedistributesToEveryCopyOfAPoint) {
  check_property(1000, [] {
    const Drawn from;
    const Drawn to(from.grid, from.ranks);
    const Pattern pattern{.widths = {}, .centring = draw_centring()};
    const auto routes = from.routes([&](int rank) {
      return redistribution_route(*from.partition, *to.partition, rank, pattern.centring);
    });
    const World blank = to.world(pattern, [](const Block&, const Index3&) { return sentinel; });
    return delivered(routes, from.owners_only(pattern), blank) ==
           to.world(pattern, [&](const Block&, const Index3& point) {
             return to.right_value(pattern, point);
           });
  });
}

TEST(Route, HasTwentySixPeersAmongAMillionRanksOnAHugeGrid) {
  const UniformPartition partition({3, {std::int64_t{1} << 36, 1000, 1000}, {true, true, true}},
                                   1'000'000, {100, 100, 100});
  const Route route = fill_route(partition, 999'999, {{{1, 1, 1}, {1, 1, 1}}});
  EXPECT_EQ(route.sends.size(), 26);
  ASSERT_EQ(route.receives.size(), 26);
  EXPECT_EQ(route.receives[0].spots.at(0).box.lo, partition.grid().cells);
  EXPECT_EQ(way_back(route).sums.size(), 26);
}

}  // namespace
