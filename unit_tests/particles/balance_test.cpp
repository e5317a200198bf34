#include "haloark/particles/balance.hpp"

#include <algorithm>
#include <random>

#include "haloark/grid/redistribution.hpp"
#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::balance;
using haloark::Decomposition;
using haloark::imbalance;

/// The Penning trap's bunch: normal, and cut to the box.
std::vector<Vec3> bunch(const Vec3& centre, std::size_t count) {
  std::mt19937 random(rank());
  std::normal_distribution<double> normal;
  std::vector<Vec3> x;
  while (x.size() < count) {
    const Vec3 at = centre + Vec3{3, 1, 4} * Vec3{normal(random), normal(random), normal(random)};
    if (std::ranges::all_of(at, [](double one) { return one >= 0 && one < 20; })) x.push_back(at);
  }
  return x;
}

TEST(Balance, EvensOutThePenningBunch) {
  const auto grid = Decomposition<3>::uniform(MPI_COMM_WORLD, {64, 64, 64}, haloark::periodic);
  const haloark::Domain<3> domain{{}, {20, 20, 20}};
  for (const Vec3& centre : {Vec3{10, 10, 10}, Vec3{6, 12, 7}}) {
    auto x = array_of("x", bunch(centre, 5000));
    const auto even = balance(exec(), grid, domain, 5000, x, {.least_width = 2});
    const std::size_t count = haloark::Migration(exec(), even, domain).run(5000, x).count;
    EXPECT_LT(imbalance(MPI_COMM_WORLD, static_cast<double>(count)), 1.2);
  }
}

TEST(Balance, FollowsAFieldOfWeightsWhichThenFollowsIt) {
  const auto grid = Decomposition<2>::uniform(MPI_COMM_WORLD, {60, 50}, haloark::bounded);
  const NumberedField<int, 2> weights(grid, grid.owned(), Layout::left);
  const auto even = balance(exec(), grid, weights.array);
  const Array<int> moved("moved", extents_of(even.owned()));
  haloark::redistribute(exec(), grid, even, weights.array, moved);
  const std::vector<int> values = moved.values();
  EXPECT_EQ(values, (NumberedField<int, 2>(even, even.owned()).filled));
  EXPECT_LT(imbalance(MPI_COMM_WORLD, std::accumulate(values.begin(), values.end(), 0.0)), 1.1);
}

TEST(Balance, WeighsManyBlocksAtAnyScale) {
  NEEDS_RANKS(2);
  const FirstRanks two(2);
  if (!two) return;
  // The ranks have every second block of two cells, and cells 0 to 4 weigh as much as all the
  // others.
  for (const volatile double unit : {1.0, 3e-308, 1e-320, 1e300}) {
    if (unit * 3 == 0) continue;  // icpx starts a program with subnormal numbers flushed to zero
    std::vector<haloark::Box<1>> blocks;
    std::vector<Array<double>> weights;
    for (std::int64_t first = 2 * rank(); first < 20; first += 4) {
      blocks.push_back({{first}, {first + 2}});
      weights.push_back(
          array_of<double>("weights", {unit * (first < 5 ? 3 : 1), unit * (first < 4 ? 3 : 1)}));
    }
    const auto grid = Decomposition<1>::from_boxes(two.comm(), {20}, haloark::bounded, blocks);
    EXPECT_EQ(balance(exec(), grid, haloark::Field::per_block(weights)).blocks_of(0).at(0).hi[0], 5)
        << unit;
  }
}

TEST(Balance, CountsAParticleOnAnEdgeWhereAMigrationPutsIt) {
  NEEDS_RANKS(2);
  const FirstRanks two(2);
  if (!two) return;
  const auto grid = Decomposition<1>::uniform(two.comm(), {100}, haloark::periodic);
  const auto even = balance(exec(), grid, {{0}, {1}}, 2, array_of<double>("x", {0.28, 0.29}));
  EXPECT_EQ(even.blocks_of(0).at(0).hi[0], 29);
}

TEST(Balance, AddsTheCostsOfSpeciesAndCells) {
  NEEDS_RANKS(2);
  const FirstRanks two(2);
  if (!two) return;
  const auto grid = Decomposition<1>::uniform(two.comm(), {100}, haloark::periodic);
  const haloark::Domain<1> domain{{0}, {1}};
  // Cell 5 has two electrons, and cell 95 has two ions.
  const auto x = array_of<double>("x", {0.055});
  const auto cell = array_of<int>("cell", {95});
  const auto weights = array_of("weights", std::vector(50, 1.0));
  const auto cut = [&](double electron, double ion, const haloark::BalanceOptions& options = {}) {
    return balance(exec(), grid, domain, {{1, {x}, electron}, {1, {haloark::as_cell(cell)}, ion}},
                   weights, options)
        .blocks_of(0)
        .at(0)
        .hi[0];
  };
  EXPECT_EQ(cut(0, 0), 50);
  EXPECT_EQ(cut(20, 0), 30);
  EXPECT_EQ(cut(20, 33), 63);
  EXPECT_EQ(cut(20, 33, {.cut_multiple = 20}), 60);
  EXPECT_REFUSED(balance(exec(), grid, domain, 1, haloark::as_local_cell(cell)), "other corners");
  EXPECT_REFUSED(cut(rank() == 0 ? 1 : -1, 1), "cost");
  EXPECT_REFUSED(cut(1, 1, {.cut_multiple = 0}), "multiple");
  EXPECT_REFUSED(cut(1, 1, {.cut_multiple = 1 + rank()}), "disagree");
  EXPECT_REFUSED(cut(1, 1, {.keep_whole = {true}}), "whole");
}

TEST(Balance, KeepsAnAxisWhole) {
  const auto grid = Decomposition<3>::uniform(MPI_COMM_WORLD, {64, 16, 16}, haloark::periodic);
  const auto x = array_of("x", bunch({10, 10, 10}, 500));
  const auto even = balance(exec(), grid, {{}, {20, 20, 20}}, 500, x, {.keep_whole = {true}});
  EXPECT_EQ(even.owned().extent(0), 64);
}

TEST(Balance, ImbalanceIsTheLargestLoadOverTheMean) {
  EXPECT_DOUBLE_EQ(imbalance(MPI_COMM_WORLD, rank() == 0 ? 5 : 0), ranks());
  EXPECT_EQ(imbalance(MPI_COMM_WORLD, 0), 1);
  EXPECT_REFUSED(imbalance(MPI_COMM_WORLD, is_last_rank() ? -1 : 1), "not negative");
}

TEST(Balance, RefusesBadWeightsAndWidthsOnEveryRank) {
  const auto grid = Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::periodic);
  const auto weights = array_of<float>("cost", {is_last_rank() ? -2.0F : 1.0F});
  EXPECT_REFUSED(balance(exec(), grid, weights), "\"cost\" is -2");
  EXPECT_REFUSED(balance(exec(), grid, Array<Vec3>("vectors", {1})), "one number a cell");
  EXPECT_REFUSED(balance(exec(), grid, Array<bool>("mask", {1})), "integers, floats or doubles");
  EXPECT_REFUSED(
      balance(exec(), grid, array_of<int>("ones", {1}), {.least_width = ranks() > 1 ? 2 : 0}),
      "least width");
}

}  // namespace
