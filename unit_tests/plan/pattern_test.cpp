// Every rank's pattern is planned and carried out in one process, on maps from points to values.
#include <algorithm>
#include <array>
#include <map>

#include "haloark/plan/detail/listed_partition.hpp"
#include "haloark/plan/detail/uniform_partition.hpp"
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

using Part = CommPattern::Part;

std::vector<Key> keys_in(int rank, const Part& part) {
  std::vector<Key> keys;
  for_each_index(part.selection.box(),
                 [&](const Index3& point) { keys.push_back(key(rank, part.block, point)); });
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

  GhostRegion region() const { return draw_region(grid.dimensions, grid.dimensions == 3 ? 2 : 6); }

  World world(const GhostRegion& region, const Values& values) const {
    World all;
    for (int rank = 0; rank < ranks; ++rank) {
      for (int number = 0; const Box3& box : partition->boxes_of(rank)) {
        const Block block{rank, number++, box};
        for_each_index(held_by(grid, box, region), [&](const Index3& point) {
          all[key(rank, block.number, point)] = values(block, point);
        });
      }
    }
    return all;
  }

  std::vector<CommPattern> patterns(const std::function<CommPattern(int)>& plan) const {
    std::vector<CommPattern> all;
    all.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) all.push_back(plan(rank));
    return all;
  }

  std::int64_t right_value(const GhostRegion& region, const Index3& point) const {
    const auto original = original_of(grid, region.centring, point);
    return original ? number_of(grid, *original) : sentinel;
  }

  World owners_only(const GhostRegion& region) const {
    return world(region, [&](const Block& block, const Index3& point) {
      return owns(grid, block.box, region.centring, point) ? right_value(region, point) : sentinel;
    });
  }

  Grid grid;
  int ranks;
  std::unique_ptr<Partition> partition;
};

/// The sender's part that matches part `i` of what `rank` receives.
const Part& sent_part(const std::vector<CommPattern>& patterns, int rank, std::size_t i) {
  const std::vector<Part>& receives = patterns[rank].receives;
  const int sender = receives.at(i).peer;
  const std::vector<Part>& sends = patterns[sender].sends;
  const std::size_t place =
      i - (std::ranges::find(receives, sender, &Part::peer) - receives.begin());
  const Part& sent = sends.at(std::ranges::find(sends, rank, &Part::peer) - sends.begin() + place);
  EXPECT_EQ(sent.peer, rank);
  return sent;
}

/// Throws or fails if a message is unmatched, or a point is outside its View or written twice.
World delivered(const std::vector<CommPattern>& patterns, const World& sources, World targets) {
  std::set<Key> written;
  std::int64_t unmatched = 0;
  const auto copy = [&](int from_rank, const Part& from, int to_rank, const Part& to) {
    const Box3 source = from.selection.box();
    EXPECT_EQ(shifted(source, to.selection.box().lo - source.lo), to.selection.box());
    const std::vector<Key> read = keys_in(from_rank, from);
    for (std::size_t k = 0; const Key& target : keys_in(to_rank, to)) {
      targets.at(target) = sources.at(read.at(k++));
      EXPECT_TRUE(written.insert(target).second);
    }
  };
  for (int rank = 0; const CommPattern& pattern : patterns) {
    for (const auto& [from, to] : pattern.copies) copy(rank, from, rank, to);
    for (std::size_t i = 0; const Part& part : pattern.receives)
      copy(part.peer, sent_part(patterns, rank, i++), rank, part);
    unmatched += std::ssize(pattern.sends) - std::ssize(pattern.receives);
    ++rank;
  }
  EXPECT_EQ(unmatched, 0);
  return targets;
}

World summed(const std::vector<CommPattern>& patterns, const World& before) {
  World after = before;
  std::set<Key> written;
  for (int rank = 0; const CommPattern& pattern : patterns) {
    for (const auto& [target, terms, sources] : pattern.sums) {
      const std::vector<Key> targets = keys_in(rank, target);
      for (const Key& one : targets) EXPECT_TRUE(written.insert(one).second);
      for (const auto& [received, part, corner] : terms) {
        const bool is_own = received == CommPattern::Term::own;
        const Part& sent = is_own ? part : sent_part(patterns, rank, received);
        const std::vector<Key> read = keys_in(
            is_own ? rank : part.peer,
            {sent.block, shifted(target.selection.box(), sent.selection.box().lo - corner)});
        for (std::size_t k = 0; k < targets.size(); ++k)
          after.at(targets[k]) += before.at(read.at(k));
      }
    }
    ++rank;
  }
  return after;
}

TEST(CommPattern, FillsWhatTheStencilCoversAndNothingElse) {
  check_property(2000, [] {
    const Drawn drawn;
    const GhostRegion region = drawn.region();
    const World start = drawn.owners_only(region);
    const auto patterns = drawn.patterns(
        [&](int rank) { return fill_pattern(Topology(*drawn.partition), rank, region); });
    return delivered(patterns, start,
                     start) == drawn.world(region, [&](const Block& block, const Index3& point) {
      return is_covered(drawn.grid, block.box, region, point) ? drawn.right_value(region, point)
                                                              : sentinel;
    });
  });
}

TEST(CommPattern, BackAddsEachCoveredCopyToItsOwnerOnce) {
  check_property(1000, [] {
    const Drawn drawn;
    const GhostRegion region = drawn.region();
    const Values weight = [](const Block& block, const Index3& p) {
      return static_cast<std::int64_t>(
          scramble(block.rank + 7 * block.number + 101 * p[0] + 10007 * p[1] + 1000003 * p[2]) %
          100000);
    };
    std::map<std::int64_t, std::int64_t> totals;
    const World start = drawn.world(region, [&](const Block& block, const Index3& point) {
      if (is_covered(drawn.grid, block.box, region, point))
        totals[drawn.right_value(region, point)] += weight(block, point);
      return weight(block, point);
    });
    const auto patterns = drawn.patterns(
        [&](int rank) { return accumulate_pattern(Topology(*drawn.partition), rank, region); });
    return summed(patterns, start) ==
           drawn.world(region, [&](const Block& block, const Index3& point) {
             return owns(drawn.grid, block.box, region.centring, point)
                        ? totals[drawn.right_value(region, point)]
                        : weight(block, point);
           });
  });
}

// After each axis, a boundary condition gives that axis' wall ghosts a value of their position.
TEST(CommPattern, AxisByAxisCarriesEarlierGhostsAndWalls) {
  check_property(1000, [] {
    const Drawn drawn;
    const Grid& grid = drawn.grid;
    GhostRegion region = drawn.region();
    const auto final_value = [&](Index3 point) {
      for (int axis = 0; axis < 3; ++axis) {
        if (grid.periodic[axis]) point[axis] = (point[axis] + 60) % grid.cells[axis];
      }
      const std::int64_t inside = drawn.right_value(region, point);
      return inside != sentinel ? inside
                                : 1'000'000 + 10'000 * point[0] + 100 * point[1] + point[2];
    };
    World world = drawn.owners_only(region);
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      region.axis = axis;
      world = delivered(drawn.patterns([&](int rank) {
        return fill_pattern(Topology(*drawn.partition), rank, region);
      }),
                        world, world);
      drawn.world(region, [&](const Block& block, const Index3& point) {
        Index3 along{};
        along[axis] = point[axis];
        Index3 later = point;
        for (int done = 0; done <= axis; ++done) later[done] = block.box.lo[done];
        const bool is_set = !original_of(grid, region.centring, along) &&
                            owns(grid, block.box, region.centring, later);
        if (is_set) world.at(key(block.rank, block.number, point)) = final_value(point);
        return 0;
      });
    }
    return world == drawn.world(region, [&](const Block&, const Index3& point) {
      return final_value(point);
    });
  });
}

TEST(CommPattern, RedistributesToEveryCopyOfAPoint) {
  check_property(1000, [] {
    const Drawn from;
    const Drawn to(from.grid, from.ranks);
    const GhostRegion region{.widths = {}, .centring = draw_centring()};
    const auto patterns = from.patterns([&](int rank) {
      return copy_pattern(*from.partition, *to.partition, {{}, from.grid.cells}, rank,
                          region.centring);
    });
    const World blank = to.world(region, [](const Block&, const Index3&) { return sentinel; });
    return delivered(patterns, from.owners_only(region), blank) ==
           to.world(region, [&](const Block&, const Index3& point) {
             return to.right_value(region, point);
           });
  });
}

TEST(CommPattern, HasTwentySixPeersAmongAMillionRanksOnAHugeGrid) {
  const UniformPartition partition({3, {std::int64_t{1} << 36, 1000, 1000}, {true, true, true}},
                                   1'000'000, {100, 100, 100});
  const CommPattern pattern = fill_pattern(Topology(partition), 999'999, {{{1, 1, 1}, {1, 1, 1}}});
  EXPECT_EQ(pattern.sends.size(), 26);
  ASSERT_EQ(pattern.receives.size(), 26);
  EXPECT_EQ(pattern.receives[0].selection.box().lo, partition.grid().cells);
  EXPECT_EQ(reversed(pattern).sums.size(), 26);
}

}  // namespace
