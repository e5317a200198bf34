// What crosses between host and device grows with peers and planes, and never with particles.
#include <tuple>

#include "haloark/particles/balance.hpp"
#include "haloark/particles/ghost_particles.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;

/// Rank r owns a unit cube at x = r, in eight blocks.
class BusCost : public testing::Test {
 protected:
  static std::vector<haloark::Box<3>> own_blocks() {
    std::vector<haloark::Box<3>> blocks;
    haloark::detail::for_each_index(
        {{2 * rank(), 0, 0}, {2 * rank() + 2, 2, 2}}, [&](const haloark::Index<3>& at) {
          blocks.push_back({4 * at, 4 * at + haloark::Index<3>::filled(4)});
        });
    return blocks;
  }

  /// The cube's particles, of which every tenth is moved by `step`.
  static std::vector<Vec3> cloud(std::int64_t size, const Vec3& step = {}) {
    std::vector<Vec3> places(size);
    for (std::int64_t i = 0; i < size; ++i)
      places[i] =
          scattered(i) + Vec3{static_cast<double>(rank()), 0, 0} + (i % 10 == 0 ? step : Vec3{});
    return places;
  }

  /// Gives the costs for many particles.
  static Costs expect_same_traffic(const std::function<Costs(std::int64_t)>& measure) {
    const auto traffic = [](const Costs& costs) {
      return std::tuple(costs.uploaded_bytes, costs.downloaded_bytes, costs.pinned_bytes_written,
                        costs.fences, costs.allocations, costs.allocated_bytes);
    };
    const Costs few = measure(1000);
    Costs many = measure(100'000);
    EXPECT_GT(many.launches, 0);
    if (on_host()) return many;  // whose threads each have counters
    EXPECT_EQ(traffic(many), traffic(few));
    EXPECT_EQ(many.pageable_copies + few.pageable_copies, 0);
    return many;
  }

  const haloark::Decomposition<3> grid = haloark::Decomposition<3>::from_boxes(
      MPI_COMM_WORLD, {8 * ranks(), 8, 8}, haloark::periodic, own_blocks());
  const haloark::Domain<3> domain{{}, {static_cast<double>(ranks()), 1, 1}};
};

/// Staging copies the messages themselves, so only one rank or a direct transport shows the lists'
/// share.
bool stages_messages(const haloark::TransportChoice& transport) {
  return ranks() > 1 && transport.mode == haloark::Transport::staged;
}

TEST_F(BusCost, OfAWarmMigration) {
  haloark::Migration migration(exec(), grid, domain);
  if (stages_messages(migration.transport())) GTEST_SKIP() << "needs a direct transport";
  const Costs costs = expect_same_traffic([&](std::int64_t size) {
    Array<Vec3> x("x", {size});
    std::vector<Array<float>> others(10, Array<float>("other", {1}));
    for (Array<float>& other : others) other = Array<float>("other", {size});
    std::vector<haloark::Attribute> attributes{x};
    attributes.insert(attributes.end(), others.begin(), others.end());
    const auto migrate = [&](std::int64_t count) {
      EXPECT_EQ(migration.run(count, attributes).count, count);
    };
    x.assign(cloud(size, {1, 1, 0}));
    migrate(size);
    // Another count, so that the copies' tables have to be sent again.
    x.assign(cloud(size, {1, 1, 0}));
    return platform().measure([&] { migrate(size - 10); });
  });
  EXPECT_EQ(costs.allocations, 0);
}

TEST_F(BusCost, OfAWarmCreationOfGhostsAndItsFirstAccumulate) {
  haloark::GhostParticles ghosts(exec(), grid, domain, 0.25);
  if (stages_messages(ghosts.transport())) GTEST_SKIP() << "needs a direct transport";
  const Costs costs = expect_same_traffic([&](std::int64_t size) {
    auto x = array_of("x", cloud(size));
    const Array<double> force("force", {4 * size});
    const auto step = [&](std::int64_t count) {
      EXPECT_GT(ghosts.create(count, x).ghosts, count);
      ghosts.accumulate(force);
    };
    step(size);
    return platform().measure([&] { step(size - 10); });
  });
  EXPECT_EQ(costs.allocations, 0);
}

TEST_F(BusCost, OfABalance) {
  NEEDS_RANKS(2);
  expect_same_traffic([&](std::int64_t size) {
    const auto x = array_of("x", cloud(size));
    return platform().measure([&] {
      EXPECT_EQ(balance(exec(), grid, domain, size, x).blocks(),
                (std::vector{haloark::Box<3>{{8 * rank(), 0, 0}, {8 * rank() + 8, 8, 8}}}));
    });
  });
}

}  // namespace
