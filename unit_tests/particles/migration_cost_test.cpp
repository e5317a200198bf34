#include <fstream>

#include "support/mpi_shim.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;

/// In each step a tenth of the particles go to the next rank.
class MigrationCost : public testing::Test {
 protected:
  static constexpr int size = 2000;

  void SetUp() override {
    for (int i = 0; i < 12; ++i) others.emplace_back("other", Extents{size});
    attributes.insert(attributes.end(), others.begin(), others.end());
  }

  void push() const {
    std::vector<double> places(size, rank() + 0.5);
    for (int i = 0; i < size; i += 10) places[i] += 1;
    x.assign(places);
  }

  haloark::Migration<1> migration{
      exec(),
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::periodic),
      {{0}, {static_cast<double>(ranks())}}};
  Array<double> x{"x", {size}};
  std::vector<Array<float>> others;
  std::vector<haloark::Attribute> attributes{x};
  const std::function<void()> migrate = [this] {
    EXPECT_EQ(migration.run(size, attributes).count, size);
  };
};

TEST_F(MigrationCost, ASteadyOneTakesAFewLaunchesHoweverManyAttributes) {
  push();
  migrate();
  push();
  const int sends = shim().sends;
  const Costs costs = platform().measure(migrate);
  EXPECT_LE(costs.launches, on_host() ? 4 : 7);  // and one more if holes remain
  EXPECT_LE(costs.fences, 2);
  EXPECT_EQ(costs.allocations + costs.global_fences, 0);
  EXPECT_EQ(shim().sends - sends, ranks() > 1 ? 2 : 0);
  push();
  if (on_host()) {
    EXPECT_EQ(heap_allocations(migrate), 0);
  }
}

TEST_F(MigrationCost, ScratchIsBoundedByWhatTravels) {
  push();
  const std::size_t travelled = ranks() > 1 ? size / 10 * (8 + 12 * 4) : 0;
  const std::size_t factor = migration.transport().mode == haloark::Transport::staged ? 8 : 4;
  EXPECT_LE(platform().measure(migrate).allocated_bytes, 8 * size + factor * travelled);
}

std::int64_t resident_shared_bytes() {
  std::ifstream status("/proc/self/status");
  std::int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "RssShmem:") status >> kibibytes;
  }
  return kibibytes << 10;
}

TEST(MigrationMemory, SharedSegmentsDoNotKeepABunchForEachNeighbourThatItHasVisited) {
  NEEDS_RANKS(8);
  if (!on_host()) GTEST_SKIP() << "needs host memory";
  constexpr std::size_t size = 100'000;
  const auto grid =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {2, 2, 2}, haloark::periodic);
  haloark::Migration migration(exec(), grid, {{}, {2, 2, 2}});
  const std::int64_t before = resident_shared_bytes();
  for (int target = 1; target < 8; ++target) {
    const haloark::Index<3> cell = grid.blocks_of(target).front().lo;
    Vec3 place{};
    for (int axis = 0; axis < 3; ++axis) place[axis] = static_cast<double>(cell[axis]);
    auto x = array_of("x", std::vector(rank() == 0 ? size : 0, place));
    const std::size_t count = migration.run(x.extent(0), x).count;
    EXPECT_TRUE(x.first(count) == std::vector(rank() == target ? size : 0, place));
  }
  EXPECT_LE(resident_shared_bytes(), before + 4 * size * sizeof(Vec3));
}

}  // namespace
