#include "haloark/particles/ghost_particles.hpp"

#include <algorithm>
#include <cmath>

#include "support/block_field.hpp"
#include "support/cells.hpp"
#include "support/files.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::GhostParticles;

constexpr std::int64_t total = 40;

/// A whole number that depends on where a neighbour is seen, and is 0 beyond the cutoff.
std::int64_t interaction(const Vec3& apart, double cutoff) {
  const double square = dot(apart, apart);
  return square > 0 && square < cutoff * cutoff
             ? 1 + static_cast<std::int64_t>(1000 * square + 99 * std::abs(apart[0]))
             : 0;
}

std::int64_t all_pairs_sum(const Grid& grid, std::int64_t number, double cutoff) {
  std::int64_t sum = 0;
  haloark::detail::for_each_index(Box3{{-2, -2, -2}, {3, 3, 3}}, [&](const Index3& image) {
    Vec3 offset{};
    for (int axis = 0; axis < 3; ++axis) {
      if (image[axis] != 0 && !grid.periodic[axis]) return;
      offset[axis] = static_cast<double>(image[axis]);
    }
    for (std::int64_t other = 0; other < total; ++other)
      sum += interaction(scattered(other) + offset - scattered(number), cutoff);
  });
  return sum;
}

// Each particle both gathers from its neighbours and scatters to them, so it gets twice the sum.
TEST(GhostParticles, GiveTheAllPairsSumAndTakeItsReactionsBack) {
  check_property(15, [] {
    const Grid grid = draw_grid(3, 6);
    const auto decomposition = decomposition_of<3>(grid, draw_blocks(grid, ranks()));
    const auto cutoff = draw_from<double>({0.15, 0.3, 0.7, 1.2});
    haloark::Migration migration(exec(), decomposition, unit_cube);
    GhostParticles ghosts(exec(), decomposition, unit_cube, cutoff);
    Swarm swarm(0, rank() == 0 ? total : 0, scattered);
    const std::size_t own = swarm.migrate(migration).count;
    static_cast<void>(ghosts.create(own, swarm.x));
    swarm.count += ghosts.create(own, swarm.attributes()).ghosts;

    const std::vector<Vec3> x = swarm.x.first(swarm.count);
    const std::vector<std::int64_t> numbers = swarm.numbers();
    std::vector<std::int64_t> sums(swarm.count);
    for (std::size_t i = 0; i < own; ++i) {
      for (std::size_t j = 0; j < swarm.count; ++j) {
        sums[i] += interaction(x[j] - x[i], cutoff);
        sums[j] += interaction(x[j] - x[i], cutoff);
      }
    }
    const auto force = array_of("force", sums);
    ghosts.accumulate(force);
    sums = force.values();
    bool right = true;
    for (std::size_t i = 0; i < own; ++i)
      right &= sums[i] == 2 * all_pairs_sum(grid, numbers[i], cutoff);
    return on_all_ranks(right);
  });
}

TEST(GhostParticles, RefreshShiftsOnlyThePositionsAgain) {
  // Rank r owns [r, r + 1) x [0, 1), with a particle near its lower corner.
  const auto grid =
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {ranks(), 1}, {true, false}, {0, 1});
  GhostParticles ghosts(exec(), grid, {{0, 0}, {static_cast<double>(ranks()), 1}}, 0.25);
  const auto own = static_cast<float>(rank());
  auto x = array_of<float>("x", {own + 0.125F});
  auto y = array_of<float>("y", {0.125F});
  EXPECT_REFUSED(ghosts.fill_with_positions(x), "create them first");
  ASSERT_EQ(ghosts.create(1, x, y).ghosts, 1);
  EXPECT_EQ(x.first(2), (std::vector{own + 0.125F, own + 1.125F}));

  x = array_of<float>("x in new storage", {own - 0.5F, -1});
  const auto label = array_of<float>("label", {own, -1});
  ghosts.fill_with_positions(x, y);
  ghosts.fill(label);
  EXPECT_REFUSED(ghosts.fill_with_positions(label), "positions must be", "\"label\"");
  EXPECT_EQ(x.first(2), (std::vector{own - 0.5F, own + 0.5F}));
  EXPECT_EQ(label.values(), (std::vector{own, static_cast<float>(next_rank())}));
  EXPECT_EQ(y.first(2), std::vector(2, 0.125F));
}

/// Rank r owns [r, r + 1), and each species has one particle near its lower end.
class GhostsOfSpecies : public FileTest {
 protected:
  const haloark::Decomposition<1> grid =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::periodic);
  const haloark::Domain<1> domain{{0}, {static_cast<double>(ranks())}};
  GhostParticles<1> ghosts{exec(), grid, domain, 0.25};
  haloark::Migration<1> migration{exec(), grid, domain};
  Array<double> electrons = array_of<double>("electrons", {rank() + 0.125});
  Array<double> ions = array_of<double>("ions", {rank() + 0.0625});
};

TEST_F(GhostsOfSpecies, EndWithItsMigrationButNotWithAnothers) {
  ASSERT_EQ(ghosts.create(1, electrons).ghosts, 1);
  ASSERT_EQ(migration.run(1, ions).count, 1);
  ghosts.fill_with_positions(electrons);
  EXPECT_EQ(electrons.first(2), (std::vector{rank() + 0.125, rank() + 1.125}));
  ASSERT_EQ(migration.run(1, electrons).count, 1);
  EXPECT_REFUSED(ghosts.fill(electrons), "migrated since", "create again");
  EXPECT_REFUSED(ghosts.accumulate(electrons), "migrated since");
}

TEST_F(GhostsOfSpecies, NeverGetPositionsThatAreNotShifted) {
  Array<double>& charge = ions;
  ASSERT_EQ(ghosts.create(1, electrons, charge).ghosts, 1);
  EXPECT_REFUSED(ghosts.fill(charge, electrons), "\"electrons\"", "fill_with_positions");
  EXPECT_REFUSED(ghosts.fill_with_positions(charge, electrons), "\"electrons\"", "first");
  ghosts.fill(charge);
  EXPECT_EQ(electrons.first(2), (std::vector{rank() + 0.125, rank() + 1.125}));
}

TEST_F(GhostsOfSpecies, EndWhenItIsLoaded) {
  int count = 1;
  save(haloark::array("x", count, electrons));
  ASSERT_EQ(ghosts.create(1, electrons).ghosts, 1);
  load(haloark::array("x", count, electrons));
  EXPECT_REFUSED(ghosts.fill(electrons), "loaded since");
}

TEST_F(GhostsOfSpecies, AreReplacedByTheNextOnes) {
  ASSERT_EQ(ghosts.create(1, electrons).ghosts, 1);
  ASSERT_EQ(ghosts.create(1, ions).ghosts, 1);
  EXPECT_REFUSED(ghosts.fill(electrons), "\"electrons\"", "its own GhostParticles");
  ghosts.fill_with_positions(ions);
  EXPECT_EQ(ions.first(2), (std::vector{rank() + 0.0625, rank() + 1.0625}));
}

TEST_F(GhostsOfSpecies, FollowTwoBuffersThatAreSwapped) {
  Array<double>& x = electrons;
  Array<double>& next = ions;
  for (int step = 0; step < 2; ++step) {
    std::swap(x, next);
    ASSERT_EQ(ghosts.create(1, x).ghosts, 1);
  }
  std::swap(x, next);
  ghosts.fill_with_positions(x);
  EXPECT_EQ(x.first(2), (std::vector{rank() + 0.0625, rank() + 1.0625}));
}

TEST_F(GhostsOfSpecies, AndCountsNameAHelperThatTookCopies) {
  EXPECT_REFUSED(ghosts.create(2, ions), "by value");
  EXPECT_REFUSED(migration.run(2, ions), "by value");
  EXPECT_REFUSED(save(haloark::array("x", 2, ions)), "by value");
}

TEST(GhostParticles, RefuseABadCutoffOrAParticleThatHasNotMigrated) {
  const auto grid = uneven_grid();
  EXPECT_REFUSED(GhostParticles(exec(), grid, unit_cube, -1), "cutoff is -1");
  EXPECT_REFUSED(GhostParticles(exec(), grid, unit_cube, 1e9), "32 periods");
  GhostParticles ghosts(exec(), grid, unit_cube, 0.1);
  auto x = array_of<Vec3>("x", {{2, 0, 0}});
  EXPECT_REFUSED(ghosts.create(is_last_rank() ? 1 : 0, x), "1 position", "migrate first",
                 "index 0");
}

}  // namespace
