#include "haloark/particles/sort.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "haloark/particles/ghost_particles.hpp"
#include "support/drawn_walls.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using Keys = std::vector<std::int64_t>;

/// The indices, as a stable sort leaves them.
Keys order_of(const Keys& keys) {
  Keys order = counting<std::int64_t>(keys.size());
  std::multimap<std::int64_t, std::int64_t> sorted;
  for (const std::int64_t i : order) sorted.emplace(keys[i], i);
  std::ranges::transform(sorted, order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

/// How cells are numbered. A tile of 0 stands for the Morton code.
struct Numbers {
  Index3 tile;
  bool first_axis_fastest = false;

  /// A cell's bin within a block, and the block's number of bins.
  std::pair<std::int64_t, std::int64_t> in(const Box3& block, const Index3& cell) const {
    std::int64_t bin = 0;
    std::int64_t bins = block.empty() ? 0 : 1;
    const auto append = [&](std::int64_t digit, std::int64_t base) {
      bin = bin * base + digit;
      bins *= base;
    };
    for (int bit = tile[0] == 0 ? 3 : 0; bit >= 0; --bit) {
      for (const int axis : first_axis_fastest ? Index3{2, 1, 0} : Index3{0, 1, 2}) {
        const std::int64_t at = cell[axis] - block.lo[axis];
        if (tile[0] > 0) {
          append(at / tile[axis], (block.extent(axis) + tile[axis] - 1) / tile[axis]);
        } else if (block.extent(axis) > 1 << bit) {
          append(at >> bit & 1, 2);
        }
      }
    }
    return {bin, bins};
  }

  haloark::SortOrder order(const DrawnWalls& walls) const {
    if (tile[0] == 0) return by_morton(walls.decomposition, walls.domain);
    return tile == Index3{1, 1, 1} ? by_cell(walls.decomposition, walls.domain)
                                   : by_tile(walls.decomposition, walls.domain, tile);
  }
};

bool are_bins_of(const Keys& keys, const Keys& starts, const std::vector<unsigned>& counts) {
  Keys sizes(starts.size());
  for (const std::int64_t key : keys) ++sizes.at(key);
  Keys firsts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), firsts.begin(), std::int64_t{0});
  return starts == firsts && std::ranges::equal(counts, sizes);
}

TEST(Sort, OrdersPositionsAndCellsStablyByCellTileOrMortonCode) {
  check_property(30, [] {
    const DrawnWalls walls;
    const Numbers numbers{draw_from<Index3>({{}, {1, 1, 1}, {2, 3, 1}, {4, 20, 2}}), draw_flag()};
    const std::int64_t form = draw(0, 2);
    const bool view_by_view = draw_flag();

    Keys keys;
    std::vector<Vec3> places;
    std::vector<Index3> cells;
    std::vector<int> blocks;
    std::size_t bins = 0;
    Keys first_bins;
    const std::vector<Box3>& own = walls.decomposition.blocks();
    for (const Box3& block : own)
      first_bins.push_back(std::exchange(bins, bins + numbers.in(block, block.lo).second));
    for (const std::int64_t number : walls.own_numbers(300 * ranks())) {
      const Landing at = walls.landing_of(walls.cell_for(number));
      keys.push_back(first_bins[at.block] + numbers.in(own[at.block], at.cell).first);
      Vec3& place = places.emplace_back(number % 3 == 0 ? Vec3{} : scattered(number));
      for (int axis = 0; axis < 3; ++axis) place[axis] += static_cast<double>(at.cell[axis]);
      cells.push_back(at.cell - (form == 2 ? at.corner : Index3{}));
      blocks.push_back(at.block);
    }
    Swarm swarm(0, std::ssize(keys), [&](std::int64_t i) { return places[i]; });
    auto cell = array_of("cell", cells);
    auto block = array_of("block", blocks);
    std::vector<haloark::Attribute> views;
    if (form == 1) views = {haloark::as_cell(cell)};
    if (form == 2) views = {haloark::as_local_cell(cell), haloark::as_block(block)};
    views.insert(views.end(), {swarm.x, swarm.id, swarm.flag, swarm.moments});

    Array<std::int64_t> starts("starts", {0});
    Array<unsigned> counts("counts", {1000});
    bool right = haloark::sort(exec(), numbers.order(walls), swarm.count, views,
                               {starts, counts, numbers.first_axis_fastest, view_by_view}) == bins;
    const Keys order = order_of(keys);
    const std::vector<Vec3> x = swarm.x.values();
    for (std::size_t i = 0; i < x.size(); ++i) right &= x[i] == places[order[i]];
    return on_all_ranks(right && swarm.numbers() == order &&
                        are_bins_of(keys, starts.first(bins), counts.first(bins)));
  });
}

// These take several digits, and on a host several threads or stretches.
TEST(Sort, OrdersManyByKeysHoweverFarTheyMove) {
  if (ranks() > 1) GTEST_SKIP() << "is not collective";
  constexpr std::int64_t size = 40'001;
  constexpr std::int64_t bins = 1 << 17;
  for (const std::int64_t one_in : {1, 20, 100'000}) {
    Keys keys(size);
    for (std::int64_t i = 0; i < size; ++i) {
      const auto pick = static_cast<std::int64_t>(scramble(i) >> 8U);
      keys[i] = i % one_in == 0 ? pick % bins : 3 * i + pick % 5000;
    }
    Swarm swarm(0, size, scattered);
    Array<std::int64_t> starts("starts", {0});
    Array<unsigned> counts("counts", {0});
    const auto key = array_of("key", keys);
    haloark::sort(exec(), haloark::by_key(key, bins), size, swarm.attributes(), {starts, counts});
    EXPECT_TRUE(swarm.numbers() == order_of(keys));
    EXPECT_TRUE(key.values() == keys);
    EXPECT_TRUE(are_bins_of(keys, starts.first(bins), counts.first(bins)));
  }
}

TEST(Sort, MovesKeysAndSharedViewsOnceAndLeavesTheRest) {
  for (const bool view_by_view : {false, true}) {
    const auto key = array_of<int>("key", {2, 0, 2, 1, -9});
    const auto pairs = Array<int>("pairs", {5, 2}).assign(counting<int>(10));
    EXPECT_EQ(haloark::sort(exec(), haloark::by_key(key, INT32_MAX), 4,
                            {pairs, key, pairs.part(1, 1, 1), key}, {.view_by_view = view_by_view}),
              INT32_MAX);
    EXPECT_EQ(key.values(), (std::vector{0, 1, 2, 2, -9}));
    EXPECT_EQ(pairs.values(), (std::vector{2, 3, 6, 7, 0, 1, 4, 5, 8, 9}));
  }
}

TEST(Sort, TakesLaunchesThatDoNotGrowWithTheViewsAndOneCopyOfThem) {
  constexpr std::int64_t size = 4000;
  const auto key = array_of("key", counting<int>(size));
  const auto costs_of = [&](int count, bool view_by_view) {
    std::vector<Array<Vec3>> views;
    while (std::ssize(views) < count) views.emplace_back("view", Extents{size});
    const std::vector<haloark::Attribute> list(views.begin(), views.end());
    return platform().measure([&] {
      haloark::sort(exec(), haloark::by_key(key, size), size, list, {.view_by_view = view_by_view});
      EXPECT_TRUE(platform().is_idle());
    });
  };
  const Costs few = costs_of(2, false);
  const Costs many = costs_of(20, false);
  EXPECT_EQ(many.launches, few.launches);
  EXPECT_EQ(many.global_fences, 0);
  // The order takes 4 bytes a particle, and the copies' tables a little.
  EXPECT_LE(many.allocated_bytes, size * (20 * sizeof(Vec3) + 16));
  EXPECT_LE(costs_of(20, true).allocated_bytes, size * (sizeof(Vec3) + 16));
}

TEST(Sort, RefusesBadKeysAndViewsWithNothingMoved) {
  const auto key = array_of<int>("key", {2, 1, 3, -1});
  auto id = array_of<int>("id", {0, 1, 2, 3});
  const auto sort = [&](std::int64_t bins, std::size_t count,
                        const haloark::SortOptions& options = {}) {
    return haloark::sort(exec(), haloark::by_key(key, bins), count, id, options);
  };
  EXPECT_REFUSED(sort(3, 4), "2 keys in View \"key\"", "range of 3 bins", "index 2");
  EXPECT_REFUSED(sort(-1, 2), "not -1");
  EXPECT_REFUSED(sort(std::int64_t{1} << 31U, 2), "2147483647 bins");
  EXPECT_REFUSED(sort(4, 5), "5 particles");
  EXPECT_REFUSED(sort(4, 3, {.starts = id}), "overlaps");
  EXPECT_REFUSED(sort(4, 3, {.counts = key}), "overlaps");
  EXPECT_REFUSED(sort(4, 3, {.counts = Array<float>("counts", {4})}), "integers");
  EXPECT_REFUSED(sort(4, 3, {.counts = Array<int>("counts", {3})}), "\"counts\"", "room for 3");
  EXPECT_REFUSED(haloark::sort(exec(), {}, 2, id), "by_cell");
  EXPECT_EQ(id.values(), counting<int>(4));
  EXPECT_EQ(sort(0, 0), 0);
}

TEST(Sort, RefusesParticlesThatHaveNotMigratedAndEndsGhosts) {
  const auto grid = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {2 * ranks()}, {true});
  const haloark::Domain<1> domain{{0}, {2.0 * ranks()}};
  const double lo = 2 * rank();
  Array<double> x("x", {2});
  for (const double stray : {lo + 2, lo - 1e-9, std::nan("")}) {
    x.assign({lo + 1, stray});
    EXPECT_REFUSED(haloark::sort(exec(), by_cell(grid, domain), 2, x), "migrate first", "index 1");
    EXPECT_EQ(x.values()[0], lo + 1);
  }
  x.assign({lo + 1, lo});
  EXPECT_REFUSED(haloark::sort(exec(), by_cell(grid), 2, x), "give the order a domain");
  EXPECT_REFUSED(haloark::sort(exec(), by_tile(grid, domain, {0}), 2, x), "at least one cell");

  haloark::GhostParticles ghosts(exec(), grid, domain, 0.5);
  ASSERT_EQ(ghosts.create(2, x).ghosts, 1);
  haloark::sort(exec(), by_cell(grid, domain), 2, x);
  EXPECT_EQ(x.first(2), (std::vector{lo, lo + 1}));
  EXPECT_REFUSED(ghosts.fill_with_positions(x), "sorted");
}

}  // namespace
