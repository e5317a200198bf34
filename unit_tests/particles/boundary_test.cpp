// Positions on edges, far outside and not finite: where other migrations have lost particles.
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::Boundary;
using haloark::Decomposition;
using haloark::Migration;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Starts the particles on one rank, and gives this rank's afterwards, in their first order.
template <class Real>
std::vector<Real> after_migration(Migration<1>& migration, bool starts_here,
                                  const std::vector<Real>& start) {
  auto x = array_of("x", starts_here ? start : std::vector<Real>{});
  auto id = array_of("id", counting<int>(x.extent(0)));
  const std::size_t count = migration.run(x.extent(0), x, id).count;
  std::map<int, Real> by_id;
  for (std::size_t i = 0; i < count; ++i) by_id.emplace(id.values()[i], x.values()[i]);
  std::vector<Real> found;
  found.reserve(count);
  for (const auto& [number, position] : by_id) found.push_back(position);
  return found;
}

template <class Real>
void expect_one_owner_at_the_edge(MPI_Comm two) {
  Migration migration(exec(), Decomposition<1>::uniform(two, {2}, haloark::periodic), {{0}, {1}});
  const Real below = std::nextafter(Real{0.5}, Real{0});
  const Real above = std::nextafter(Real{0.5}, Real{1});
  const std::vector<Real> expected =
      rank() == 0 ? std::vector<Real>{0, -0.0, below, 0} : std::vector<Real>{0.5, above};
  for (const int starter : {0, 1}) {
    EXPECT_EQ(bytes_of(after_migration<Real>(migration, rank() == starter,
                                             {0, -0.0, 0.5, below, above, 1})),
              bytes_of(expected));
  }
}

TEST(Boundaries, AParticleOnAnEdgeHasOneOwnerWhereverItStarts) {
  NEEDS_RANKS(2);
  const FirstRanks two(2);
  if (!two) return;
  expect_one_owner_at_the_edge<float>(two.comm());
  expect_one_owner_at_the_edge<double>(two.comm());
}

template <class Real>
void expect_to_be_stored_inside(double lo, double hi) {
  Migration migration(exec(),
                      Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::periodic),
                      {{lo}, {hi}});
  const auto low = static_cast<Real>(lo);
  const auto high = static_cast<Real>(hi);
  const std::vector<Real> start{
      -1e-9F, -1e-20F, low, high, std::nextafter(low, Real{-1}), std::nextafter(high, Real{-1}),
      1e22F,  -3e38F};
  const std::vector<Real> here = after_migration(migration, is_last_rank(), start);
  for (const Real x : here) {
    EXPECT_GE(x, lo + (hi - lo) * rank() / ranks());
    EXPECT_LT(x, is_last_rank() ? hi : lo + (hi - lo) * (rank() + 1) / ranks());
  }
  EXPECT_EQ(gather_all(std::vector<std::int64_t>(here.size())).size(), start.size());
}

TEST(Boundaries, WhatRoundsOntoTheSeamIsStoredInsideOnItsOwner) {
  for (const auto& [lo, hi] : {std::pair(0.0, 1.0), std::pair(-0.1, 0.7)}) {
    expect_to_be_stored_inside<float>(lo, hi);
    expect_to_be_stored_inside<double>(lo, hi);
  }
}

TEST(Boundaries, AParticleMayBeManyPeriodsAway) {
  Migration migration(exec(), Decomposition<1>::uniform(MPI_COMM_SELF, {4}, haloark::periodic),
                      {{0}, {1}});
  EXPECT_EQ(after_migration<double>(migration, true, {50.25, -1.25, 1e22, 1e300}),
            (std::vector{0.25, 0.75, 0.0, 0.0}));
}

TEST(Boundaries, EachSideIsPeriodicAbsorbingOrAnError) {
  const auto line = Decomposition<1>::uniform(MPI_COMM_SELF, {4}, haloark::bounded);
  Migration walled(exec(), line, {{0}, {1}});
  EXPECT_REFUSED(after_migration<double>(walled, true, {0.5, 1, -1}), "2 positions",
                 "beyond a wall", "index 1");
  Migration mixed(exec(), line, {{0}, {1}, {Boundary::absorbing}, {Boundary::periodic}});
  EXPECT_EQ(after_migration<double>(mixed, true, {-0.25, 0, 1.25}), (std::vector{0.0, 0.25}));
}

Vec3 sometimes_bad(std::int64_t number) {
  const std::array bad{std::nan(""), infinity, -infinity};
  Vec3 x = scattered(number) + Vec3{1, 0, 0};
  if (number >= 17 && number < 20) x[static_cast<int>(number - 17)] = bad.at(number - 17);
  return x;
}

TEST(Boundaries, NotFiniteOnOneRankIsAnErrorOnAllAndMovesNothing) {
  Migration migration(exec(), uneven_grid(), {{}, {1, 1, 1}});
  const std::int64_t first = 20 * next_rank();
  Swarm swarm(first, 20, sometimes_bad);
  const auto positions = swarm.x.bytes();
  EXPECT_REFUSED(swarm.migrate(migration), "3 positions", "not finite", "index 17");
  EXPECT_EQ(bytes_of(swarm.x.first(20)), positions);
  EXPECT_EQ(swarm.numbers(), counting(20, first));
}

TEST(Boundaries, OrACountedRemovalWhoseParticlesCanBeRead) {
  Migration migration(exec(), uneven_grid(), {{}, {1, 1, 1}},
                      {.remove_invalid = true, .keep_removed = true});
  Swarm swarm(20 * rank(), 20, sometimes_bad);
  const haloark::MigrationResult result = swarm.migrate(migration);
  EXPECT_EQ(result.removed, rank() == 0 ? 3 : 0);
  EXPECT_EQ(result.invalid, result.removed);

  Swarm removed;
  result.read_removed(removed.attributes());
  EXPECT_TRUE(platform().is_idle());
  removed.count = result.removed;
  EXPECT_EQ(removed.numbers(), counting<std::int64_t>(removed.count, 17));
  EXPECT_EQ(gather_all(swarm.numbers()).size(), 20 * ranks() - 3);
  EXPECT_REFUSED(result.read_removed(removed.x), "types");
}

}  // namespace
