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

TEST_F(MigrationCost, ASteadyOneTakesFourLaunchesHoweverManyAttributes) {
  push();
  migrate();
  push();
  const int sends = shim().sends;
  const Costs costs = platform().measure(migrate);
  EXPECT_LE(costs.launches, 4);
  EXPECT_LE(costs.fences, 3);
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

}  // namespace
