#include "support/cells.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/steady.hpp"

namespace {

using namespace support;
using haloark::Centring;
using haloark::Decomposition;
using haloark::Field;
using haloark::Halo;

/// A Yee grid's six components, on slabs: each rank has at most two peers.
class HaloCost : public testing::Test {
 protected:
  void SetUp() override {
    for (int axis = 0; axis < 3; ++axis) {
      for (const Centring& centring : {Centring::edge(axis), Centring::face(axis)}) {
        fields.emplace_back(Array<int>("yee", extents_of(halo.ghosted(0, centring))),
                            haloark::FieldOptions{.centring = centring});
      }
    }
  }

  const int peers = std::min(ranks() - 1, 2);
  Halo<3> halo{
      exec(),
      Decomposition<3>::uniform(MPI_COMM_WORLD, {2 * ranks(), 2, 3}, haloark::periodic, {0, 1, 1}),
      1};
  std::vector<Field> fields;
};

TEST_F(HaloCost, AFillTakesThreeLaunchesOneFenceAndOneMessageAPeer) {
  expect_steady(peers, [&] { halo.fill(fields); });
}

TEST_F(HaloCost, SoDoesAnAccumulate) {
  expect_steady(peers, [&] { halo.accumulate(fields); });
}

TEST_F(HaloCost, SoDoesASync) {
  expect_steady(peers, [&] { halo.sync(haloark::Reduction::maximum, fields); });
}

TEST_F(HaloCost, SoDoBothAcrossAPoleAndMirrors) {
  Halo sphere(exec(),
              Decomposition<3>::uniform(MPI_COMM_WORLD, {2 * ranks(), 2, 4}, {true, false, false},
                                        {0, 1, 1}),
              1,
              {.connections = {haloark::pole(1, haloark::Side::lower, 0, 2 * ranks())},
               .mirrors = {{1}, {2}}});
  auto extents = extents_of(sphere.ghosted());
  extents.push_back(3);
  const Field velocity(Array<float>("velocity", extents), {.along = {{0}, {1}, {2}}});
  std::set<int> near;
  for (const int cell : {-1, 2, ranks() - 1, ranks(), ranks() + 1, ranks() + 2})
    near.insert((2 * rank() + cell + 2 * ranks()) / 2 % ranks());
  near.erase(rank());
  expect_steady(static_cast<int>(near.size()), [&] { sphere.fill(velocity); });
  expect_steady(static_cast<int>(near.size()), [&] { sphere.accumulate(velocity); });
}

TEST(HaloMemory, IsWhatTravels) {
  NEEDS_RANKS(2);
  Halo halo(exec(),
            Decomposition<2>::uniform(MPI_COMM_WORLD, {ranks(), 20'000}, {true, false}, {0, 1}),
            {{1, 0}, {1, 0}});
  const Array<double> field("field", {3, 20'000});
  const Costs costs = platform().measure([&] {
    halo.fill(field);
    halo.accumulate(field);
  });
  const double sent_and_received = 4 * 20'000 * sizeof(double);
  const int copies = halo.transport().mode == haloark::Transport::staged ? 2 : 1;
  EXPECT_LE(costs.allocated_bytes, copies * (1.1 * sent_and_received + 2 * 65536));
}

TEST(HaloMemory, OnOneNodeMpiCarriesOnlyFlags) {
  NEEDS_RANKS(2);
  if (!on_host()) GTEST_SKIP() << "needs host memory";
  const auto grid = uneven_grid();
  const ScopedVariable automatic("HALOARK_TRANSPORT", nullptr);
  // Rank 0 insists on MPI, and the others share memory among themselves.
  for (const bool insists : {false, rank() == 0}) {
    Halo halo(
        exec(), grid, 1,
        {.transport = {insists ? haloark::Transport::direct : haloark::Transport::automatic}});
    const bool shares_all = on_all_ranks(!insists);
    shim().longest_send = 0;
    for (std::int64_t step = 0; step < 5; ++step) {
      const NumberedField<int, 3> field(grid, halo.ghosted(), Layout::right, 1000 * step);
      auto filling = halo.start_fill(field.array);
      if (rank() == step % ranks()) fall_behind();  // while its peers pack the next step
      filling.finish();
      EXPECT_TRUE(field.is_filled());
    }
    if (shares_all || insists) {
      EXPECT_EQ(shim().longest_send <= 64, shares_all) << halo.transport().text();
    }
  }
}

}  // namespace
