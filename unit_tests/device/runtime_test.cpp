// What a GPU's runtime asks of the library, as far as only the simulated device can show it.
#include "haloark/grid/index_halo.hpp"
#include "haloark/particles/ghost_particles.hpp"
#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/simulated_platform.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::GhostParticles;
using haloark::Halo;
using haloark::Migration;

class DeviceRuntime : public testing::Test {
 protected:
  void TearDown() override { runtime() = {}; }

  haloark::Decomposition<3> grid = uneven_grid();
};

TEST_F(DeviceRuntime, BuffersAreOnTheInstancesGpu) {
  const auto source = array_of("source", counting<int>(100));
  const auto indices = array_of("indices", counting<int>(10));
  Halo halo(second_gpu(), grid, 1);
  const NumberedField<double, 3> field(grid, halo.ghosted());
  Swarm swarm(50 * rank(), 50, scattered);
  Migration on_first(exec(), grid, unit_cube);
  swarm.migrate(on_first);
  fence();
  Archive archive;
  const Costs costs = platform().measure([&] {
    archive.serialize(second_gpu(), source, indices, 10);
    halo.fill(field.array);
    Migration migration(second_gpu(), grid, unit_cube);
    EXPECT_EQ(migration.run(swarm.count, swarm.attributes()).count, swarm.count);
  });
  second_gpu().executor().fence();
  EXPECT_EQ(costs.gpus, std::set{1});
  EXPECT_TRUE(field.is_filled());
  EXPECT_REFUSED(archive.serialize(exec(), source, 1), "on GPU 1", "runs on GPU 0");
  EXPECT_EQ(contents(archive), bytes_of(counting<int>(10)));
}

TEST_F(DeviceRuntime, NothingIsCopiedFromPageableMemory) {
  const NumberedField<double, 3> field(grid, with_ghosts(grid, 1));
  const auto rows = array_of("rows", std::vector{rank(), -1});
  const std::vector<std::int64_t> owned{rank()};
  const std::vector<std::int64_t> wanted{next_rank()};
  Swarm swarm(50 * rank(), 50, scattered);
  const Costs costs = platform().measure([&] {
    Halo(exec(), grid, 1).fill(field.array);
    haloark::IndexHalo(exec(), MPI_COMM_WORLD, owned, wanted).fill(rows);
    Migration migration(exec(), grid, unit_cube);
    swarm.migrate(migration);
    GhostParticles ghosts(exec(), grid, unit_cube, 0.3);
    EXPECT_GT(ghosts.create(swarm.count, swarm.attributes()).ghosts, 0);
  });
  EXPECT_GT(costs.uploaded_bytes, 0);
  EXPECT_EQ(costs.pageable_copies, 0);
}

TEST_F(DeviceRuntime, RefreshingGhostsUploadsNoTableAndFencesOnce) {
  const auto alone = uneven_grid(MPI_COMM_SELF);
  GhostParticles ghosts(exec(), alone, unit_cube, 0.4);
  Swarm swarm(0, 200, scattered);
  const std::size_t all = 200 + ghosts.create(200, swarm.x).ghosts;
  const std::vector<Vec3> created = swarm.x.first(all);
  const Costs costs = platform().measure([&] { ghosts.fill_with_positions(swarm.x); });
  EXPECT_EQ(costs.uploaded_bytes, 0);
  EXPECT_LE(costs.fences, 1);
  EXPECT_TRUE(swarm.x.first(all) == created);
}

TEST_F(DeviceRuntime, ARefusedLaunchIsAnErrorAndMovesNoCursor) {
  const auto source = array_of("source", counting<int>(100));
  Archive archive;
  runtime().refuse_next_launch = true;
  EXPECT_REFUSED(archive.serialize(exec(), source, 100), "cannot launch haloark::pack",
                 "invalid configuration");
  EXPECT_EQ(archive.size(), 0);
  archive.serialize(exec(), source, 100);
  EXPECT_EQ(contents(archive), source.bytes());
}

TEST_F(DeviceRuntime, ARefusedSearchOnOneRankIsAnErrorOnAll) {
  Migration migration(exec(), grid, unit_cube);
  Swarm swarm(50 * rank(), 50, scattered);
  runtime().refuse_next_launch = is_last_rank();
  EXPECT_REFUSED(swarm.migrate(migration), "cannot launch haloark::search");
  swarm.migrate(migration);
  EXPECT_TRUE(swarm.is_complete(50 * ranks()));
}

TEST_F(DeviceRuntime, TheCallersOwnErrorIsLeftForTheCaller) {
  const auto source = array_of("source", counting<int>(100));
  Archive archive;
  runtime().last_error = 1;
  archive.serialize(exec(), source, 100);
  EXPECT_EQ(runtime().last_error, 1);
  EXPECT_EQ(contents(archive), source.bytes());
}

TEST_F(DeviceRuntime, CopiesBeyondALaunchsLimitAreCut) {
  runtime().most_threads = 100;
  const auto source = array_of("source", noise(5001, 1));
  Archive archive;
  archive.serialize(exec(), source, 5001);
  EXPECT_EQ(contents(archive), source.bytes());

  Halo halo(exec(), grid, 2);
  const NumberedField<double, 3> field(grid, halo.ghosted());
  halo.fill(field.array);
  EXPECT_TRUE(field.is_filled());
}

TEST_F(DeviceRuntime, SearchesBeyondALaunchsLimitFindTheSame) {
  const auto run = [&](std::int64_t most_threads) {
    runtime().most_threads = most_threads;
    Migration migration(exec(), grid, unit_cube);
    GhostParticles ghosts(exec(), grid, unit_cube, 0.2);
    Swarm swarm(300 * rank(), 300, [](std::int64_t i) { return scattered(i) + Vec3{0.5, 0, 0}; });
    swarm.migrate(migration);
    swarm.count += ghosts.create(swarm.count, swarm.attributes()).ghosts;
    return std::pair(swarm.numbers(), swarm.x.first(swarm.count));
  };
  const auto whole = run(Runtime().most_threads);
  for (const std::int64_t most_threads : {299, 100, 75, 64})
    EXPECT_TRUE(run(most_threads) == whole);
}

}  // namespace
