#include <algorithm>

#include "support/block_field.hpp"
#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::Decomposition;
using haloark::Migration;

/// Whether each particle is at `place(number)`, and that is in a cell which this rank owns.
bool is_home(const Swarm& swarm, const Decomposition<3>& grid,
             const std::function<Vec3(std::int64_t)>& place) {
  const std::vector<Vec3> x = swarm.x.first(swarm.count);
  for (std::size_t p = 0; const std::int64_t number : swarm.numbers()) {
    haloark::Index<3> cell{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = static_cast<std::int64_t>(x[p][axis] * static_cast<double>(grid.cells()[axis]));
    }
    const auto owns_cell = [&](const haloark::Box<3>& box) { return box.contains(cell); };
    if (x[p++] != place(number) || std::ranges::none_of(grid.blocks(), owns_cell)) return false;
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

TEST(Migration, WorksOnAnyBoxesAndServesSpeciesInTurn) {
  check_property(15, [] {
    const Grid cells = draw_grid(3, 8);
    const auto grid = decomposition_of<3>(cells, draw_blocks(cells, ranks()));
    Migration migration(exec(), grid, unit_cube);
    Swarm first(90 * rank(), 90, scattered);
    Swarm second(0, is_last_rank() ? 7 : 0, scattered);
    auto moving = migration.start(first.count, first.attributes());
    EXPECT_REFUSED(second.migrate(migration), "in flight");
    while (!moving.test()) {
    }
    first.count = moving.finish().count;
    second.migrate(migration);
    const bool complete = first.is_complete(90 * ranks()) && second.is_complete(7);
    return on_all_ranks(complete && is_home(first, grid, scattered) &&
                        is_home(second, grid, scattered));
  });
}

TEST(Migration, RefusesAViewThatIsReplacedInFlight) {
  const auto grid = uneven_grid();
  Migration migration(exec(), grid, unit_cube);
  Swarm spoilt(90 * rank(), 90, scattered);
  auto moving = migration.start(spoilt.count, spoilt.attributes());
  spoilt.id = Array<std::int64_t>("larger", {1000});
  EXPECT_REFUSED(moving.finish(), "\"id\"", "resized or reassigned");
  EXPECT_TRUE(platform().is_idle()) << "the unpack may still write the old storage";

  Swarm swarm(90 * rank(), 90, scattered);
  swarm.migrate(migration);
  EXPECT_TRUE(swarm.is_complete(90 * ranks()));
  EXPECT_TRUE(is_home(swarm, grid, scattered));
}

TEST(Migration, TakesPositionsAsColumnsOrOneViewAnAxis) {
  // Rank r owns [0, 1) x [r, r + 1), and its particle belongs to the next.
  const auto grid = Decomposition<2>::uniform(MPI_COMM_WORLD, {1, ranks()}, haloark::periodic);
  Migration migration(exec(), grid, {{0, 0}, {1, static_cast<double>(ranks())}});
  const auto own = static_cast<float>(rank());
  auto columns = Array<float>("columns", {1, 2}, Layout::left).assign({-0.75, own + 1.5F});
  auto x = array_of<double>("x", {-0.75}, Layout::strided);
  auto y = array_of<double>("y", {own + 1.5});
  EXPECT_EQ(migration.run(1, columns).count, 1);
  EXPECT_EQ(migration.run(1, x, y).count, 1);
  EXPECT_EQ(columns.values(), (std::vector{0.25F, own + 0.5F}));
  EXPECT_EQ(std::pair(x.values()[0], y.values()[0]), std::pair(0.25, own + 0.5));
  EXPECT_REFUSED(migration.run(1, x), "first 2 Views", "\"x\"", "is the last");
}

TEST(Migration, NeedsNoParticleOnAnyRank) {
  Migration migration(exec(), uneven_grid(), unit_cube);
  for (const int owner : {-1, 0, ranks() - 1}) {
    Swarm swarm(0, rank() == owner ? 1 : 0, scattered);
    swarm.migrate(migration);
    EXPECT_TRUE(swarm.is_complete(owner < 0 ? 0 : 1));
  }
}

TEST(Migration, TakesOnEnoughToShareAmongThreads) {
  constexpr std::int64_t size = 9001;
  const auto grid = uneven_grid();
  Migration migration(exec(), grid, unit_cube);
  Swarm swarm(size * rank(), size, [](std::int64_t number) {
    return scattered(number) + Vec3{0, number % 3 == 0 ? 1.0 : 0, 0};
  });
  swarm.migrate(migration);
  EXPECT_TRUE(swarm.is_complete(size * ranks()));
  EXPECT_TRUE(is_home(swarm, grid, scattered));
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
