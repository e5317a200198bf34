#include <algorithm>
#include <cmath>
#include <limits>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::Decomposition;
using haloark::Migration;

const haloark::Domain<3> unit_cube{{0, 0, 0}, {1, 1, 1}};

/// Whether each particle is at `place(number)`, and that is in a cell which this rank owns.
bool is_home(const Swarm& swarm, const Decomposition<3>& grid,
             const std::function<Vec3(std::int64_t)>& place) {
  const std::vector<Vec3> x = swarm.x.first(swarm.count);
  for (std::size_t p = 0; const std::int64_t number : swarm.numbers()) {
    haloark::Index<3> cell{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = static_cast<std::int64_t>(x[p][axis] * static_cast<double>(grid.cells()[axis]));
    }
    if (x[p++] != place(number) || !grid.owned().contains(cell)) return false;
  }
  return true;
}

TEST(Migration, TakesEveryParticleToItsOwnerWithItsBits) {
  check_property(12, [] {
    const auto grid = Decomposition<3>::uniform(
        MPI_COMM_WORLD, {draw(1, 9), draw(1, 9), draw(1, 9)}, haloark::periodic);
    std::vector<std::int64_t> starts{0};
    for (int i = 0; i < ranks(); ++i) starts.push_back(starts.back() + draw(0, 1) * draw(0, 200));
    const std::int64_t periods = draw(0, 60);
    Swarm swarm(starts[rank()], starts[rank() + 1] - starts[rank()], [&](std::int64_t number) {
      const auto jump = static_cast<double>(number % (periods + 1));
      return scattered(number) + Vec3{jump, -jump, 0};
    });
    const std::size_t before = swarm.count;

    Migration migration(exec(), grid, unit_cube);
    const haloark::MigrationResult result = swarm.migrate(migration);
    const bool complete = swarm.is_complete(starts.back());
    return on_all_ranks(complete && is_home(swarm, grid, scattered) &&
                        result.count == before - result.sent + result.received);
  });
}

TEST(Migration, CanTakeEverythingToOneRankAndBack) {
  const auto grid = uneven_grid();
  Migration migration(exec(), grid, unit_cube);
  const auto corner = [](std::int64_t number) { return scattered(number) / 64; };
  Swarm swarm(100 * rank(), 100, corner);
  swarm.migrate(migration);
  EXPECT_EQ(swarm.count, rank() == 0 ? 100 * ranks() : 0);
  EXPECT_TRUE(is_home(swarm, grid, corner));

  std::vector<Vec3> spread;
  for (const std::int64_t number : swarm.numbers()) spread.push_back(scattered(number));
  swarm.x.assign(spread);
  swarm.migrate(migration);
  EXPECT_TRUE(swarm.is_complete(100 * ranks()));
  EXPECT_TRUE(is_home(swarm, grid, scattered));
}

TEST(Migration, LeavesParticlesThatAreHomeAlone) {
  Migration migration(exec(), uneven_grid(), unit_cube);
  Swarm swarm(100 * rank(), 100, scattered);
  swarm.migrate(migration);
  const auto order = swarm.numbers();
  const haloark::MigrationResult again = migration.run(swarm.count, swarm.attributes());
  EXPECT_EQ(again.sent + again.received, 0);
  EXPECT_EQ(swarm.numbers(), order);
}

TEST(Migration, WrapsWhatRoundsOntoTheSeamIntoTheDomain) {
  const auto line = Decomposition<1>::uniform(MPI_COMM_WORLD, {16}, haloark::periodic);
  Migration migration(exec(), line, {{0}, {1}});
  auto x =
      array_of("x", rank() == 0 ? std::vector{-1e-9F, 1.0F, -1.0F, 1e22F} : std::vector<float>{});
  const std::size_t count = migration.run(x.extent(0), x).count;
  EXPECT_EQ(x.first(count), std::vector(rank() == 0 ? 4 : 0, 0.0F));
}

TEST(Migration, ABadPositionOnOneRankIsAnErrorOnAllAndMovesNothing) {
  Migration migration(exec(), uneven_grid(), unit_cube);
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    const std::int64_t first = 20 * rank();
    Swarm swarm(first, 20, [&](std::int64_t number) {
      return is_last_rank() && number >= first + 17 ? Vec3{0, bad, 0}
                                                    : scattered(number) + Vec3{1, 0, 0};
    });
    const auto positions = bytes_of(swarm.x.first(20));
    EXPECT_REFUSED(swarm.migrate(migration), "3 positions", "not finite", "index 17");
    EXPECT_EQ(bytes_of(swarm.x.first(20)), positions);
    EXPECT_EQ(swarm.numbers(), counting(20, first));
  }
}

TEST(Migration, AShortViewThatCannotGrowIsAnErrorOnAll) {
  NEEDS_RANKS(2);
  Migration migration(exec(), uneven_grid(), unit_cube);
  Swarm swarm(10 * rank(), 10, [](std::int64_t) { return Vec3{}; });
  EXPECT_REFUSED(migration.run(10, swarm.x, std::as_const(swarm.id)), "\"id\"", "room for 10");
  EXPECT_EQ(swarm.numbers(), counting<std::int64_t>(10, 10 * rank()));
  swarm.migrate(migration);
  EXPECT_TRUE(swarm.is_complete(10 * ranks()));
}

TEST(Migration, RefusesBadArgumentsOnEveryRank) {
  const auto grid = uneven_grid();
  EXPECT_REFUSED(Migration(exec(), grid, {{0, 0, 0}, {1, 0, 1}}), "axis 1", "not empty");
  Migration migration(exec(), grid, unit_cube);
  Swarm swarm(0, 5, scattered);
  EXPECT_REFUSED(migration.run(is_last_rank() ? 6 : 5, swarm.x), "6 particles", "\"x\" has 5");
  EXPECT_REFUSED(migration.run(5, swarm.id, swarm.x), "positions must be", "\"id\"");
  if (ranks() == 1) return;
  EXPECT_REFUSED(
      rank() == 0 ? migration.run(5, swarm.x, swarm.id) : migration.run(5, swarm.x, swarm.flag),
      "disagree");
}

}  // namespace
