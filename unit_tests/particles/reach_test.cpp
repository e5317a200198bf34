// Migrations that talk to neighbours only.
#include <algorithm>

#include "support/drawn_walls.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;

TEST(Reach, ChangesNeitherOwnersNorOrderAndNeedsNoCollective) {
  check_property(15, [] {
    const DrawnWalls walls;
    const std::int64_t reach = draw(0, 3);
    std::vector<Vec3> places;
    for (const std::int64_t number : walls.own_numbers(100 * ranks())) {
      const Index3 cell = walls.landing_of(walls.cell_for(number)).cell;
      Vec3& place = places.emplace_back(scattered(number));
      for (int axis = 0; axis < 3; ++axis) {
        const auto step = static_cast<std::int64_t>(scramble(~number - axis) % (2 * reach + 1));
        place[axis] += static_cast<double>(cell[axis] + step - reach);
      }
    }
    const auto place = [&](std::int64_t number) { return places[number - 1000 * rank()]; };
    Swarm near(1000 * rank(), std::ssize(places), place);
    Swarm far(1000 * rank(), std::ssize(places), place);
    haloark::Migration anywhere(exec(), walls.decomposition, walls.domain);
    haloark::Migration nearby(exec(), walls.decomposition, draw_flag() ? unit_cube : walls.domain,
                              {.reach = reach});
    nearby.set_domain(walls.domain);
    far.migrate(anywhere);
    const int collectives = shim().collectives;
    near.migrate(nearby);
    return on_all_ranks(shim().collectives == collectives && near.numbers() == far.numbers() &&
                        near.x.first(near.count) == far.x.first(far.count));
  });
}

/// Rank r owns [4 r, 4 r + 4) of a line with walls. Its particle 0 goes down and 1 goes up, if
/// there is a rank there, and 2 stays.
class ReachInALine : public testing::Test {
 protected:
  static std::vector<double> places() {
    return {4 * rank() - (rank() > 0 ? 0.5 : 0), 4 * rank() + (is_last_rank() ? 3.5 : 4.5),
            4 * rank() + 2.0};
  }

  bool has_every_particle() const {
    return std::ranges::is_permutation(gather_all(id.first(count)),
                                       counting<std::int64_t>(3 * ranks()));
  }

  const haloark::Decomposition<1> grid =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {4 * ranks()}, haloark::bounded);
  const haloark::Domain<1> domain{{0}, {4.0 * ranks()}};
  haloark::Migration<1> migration{exec(), grid, domain, {.reach = 1}};
  Array<double> x = array_of("x", places());
  Array<std::int64_t> id = array_of("id", counting<std::int64_t>(3, 3 * rank()));
  std::size_t count = 3;
};

TEST_F(ReachInALine, AParticleBeyondItIsNamedToTheNeighboursAndNoneIsLost) {
  NEEDS_RANKS(2);
  std::vector<double> given = places();
  if (rank() == 0) given[2] = 5.25;
  x.assign(given);
  if (rank() < 2) {
    EXPECT_REFUSED(migration.run(count, x, id), "\"x\"", "reach of 1", "index 2", "(5.25)");
    EXPECT_EQ(x.first(3), given);
  } else {
    const haloark::MigrationResult result = migration.run(count, x, id);
    count = result.count;
    EXPECT_EQ(result.held_back, rank() == 2 ? 1 : 0);
    EXPECT_EQ(result.sent, (rank() > 2 ? 1 : 0) + (is_last_rank() ? 0 : 1));
  }
  EXPECT_TRUE(has_every_particle());

  if (rank() == 0) x.assign(places());
  count = migration.run(count, x, id).count;
  EXPECT_TRUE(has_every_particle());
  EXPECT_TRUE(std::ranges::all_of(x.first(count),
                                  [](double at) { return static_cast<int>(at) / 4 == rank(); }));
}

TEST_F(ReachInALine, ARankWithoutRoomThrowsAndItsNeighbourKeepsTheParticles) {
  NEEDS_RANKS(2);
  if (rank() == 0) {
    x.assign({1, 1, 1});
    EXPECT_REFUSED(migration.run(count, x, std::as_const(id)), "\"id\"", "room for 3");
  } else {
    const haloark::MigrationResult result = migration.run(count, x, id);
    count = result.count;
    EXPECT_EQ(result.held_back, rank() == 1 ? 1 : 0);
    EXPECT_EQ(std::ranges::count(x.first(count), 3.5), rank() == 1 ? 1 : 0);
  }
  EXPECT_TRUE(has_every_particle());
}

TEST_F(ReachInALine, NeighboursWhoseViewsDifferBothThrow) {
  NEEDS_RANKS(2);
  if (rank() < 2) {
    EXPECT_REFUSED(rank() == 0 ? migration.run(count, x) : migration.run(count, x, id), "disagree");
  } else {
    count = migration.run(count, x, id).count;
  }
  EXPECT_TRUE(has_every_particle());
}

TEST_F(ReachInALine, MustMakeSense) {
  EXPECT_REFUSED(haloark::Migration(exec(), grid, domain, {.reach = -1}), "reach", "-1");
  EXPECT_REFUSED(haloark::RankMigration(exec(), MPI_COMM_WORLD, {.reach = 1}), "no cells");
  if (ranks() > 1) {
    EXPECT_REFUSED(haloark::Migration(exec(), grid, domain, {.reach = rank()}), "disagree");
  }
  count = haloark::Migration(exec(), grid, domain, {.reach = INT64_MAX}).run(count, x, id).count;
  EXPECT_TRUE(has_every_particle());
}

}  // namespace
