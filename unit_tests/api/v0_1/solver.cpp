// Grids, halos and particles.
#include <array>
#include <cmath>
#include <cstdint>

#include <haloark/haloark.hpp>

#include "host.hpp"

namespace v0_1 {
namespace {

using haloark::Box;
using haloark::Centring;
using Line = haloark::Decomposition<1>;
using std::vector;

constexpr haloark::TransportOptions staged{haloark::Transport::staged};
constexpr haloark::Domain<1> four_units{.lo = {0}, .hi = {4}};

/// Two cells a rank.
Line ring() { return Line::uniform(MPI_COMM_WORLD, {4}, haloark::periodic); }

/// The first rank has every cell, in two blocks.
Line gathered() {
  return Line::from_boxes(MPI_COMM_WORLD, {4}, haloark::Periodicity<1>(true),
                          rank() == 0 ? vector<Box<1>>{{{0}, {1}}, {{1}, {4}}} : vector<Box<1>>());
}

TEST(Api, Decomposition) {
  const auto grid =
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {4, 6}, {true, false}, {1, 0});
  EXPECT_EQ(grid.cells(), (haloark::Index<2>{4, 6}));
  EXPECT_TRUE(grid.is_periodic(0) && !grid.is_periodic(1));
  EXPECT_EQ(grid.owned(), (Box<2>{{0, 3 * rank()}, {4, 3 * rank() + 3}}));
  EXPECT_EQ(grid.blocks(), vector{grid.owned(0)});
  EXPECT_EQ(gathered().blocks_of(0).size(), 2U);
  EXPECT_FALSE(haloark::Periodicity<3>(haloark::bounded).axes[2]);
  EXPECT_TRUE(haloark::Periodicity<2>(haloark::Vector<bool, 2>{false, true}).axes[1]);

  const int two = 2;
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &two, &two, 0, &cart);
  EXPECT_EQ(Line::cartesian(cart, {4}).owned(), ring().owned());
  MPI_Comm_free(&cart);
}

TEST(Api, Halo) {
  haloark::Halo halo(Host(), ring(), 1, {.stencil = haloark::Stencil::full, .transport = staged});
  EXPECT_EQ(halo.transport().mode, haloark::Transport::staged);
  const auto fresh = [] { return view_of({0, rank() + 1, rank() + 1, 0}); };
  const vector filled{other() + 1, rank() + 1, rank() + 1, other() + 1};
  const std::array u{fresh(), fresh(), fresh(), fresh(), fresh()};
  halo.fill(u[0], u[1]);
  halo.start_fill(vector<haloark::Field>{u[2]}).finish();
  halo.fill_axis(0, u[3]);
  halo.start_fill_axis(0, u[4]).finish();
  for (const auto& view : u) EXPECT_EQ(all_of(view), filled);

  halo.accumulate(u[0]);
  halo.start_accumulate(u[0]).finish();
  halo.accumulate(haloark::Reduction::sum, u[0]);
  EXPECT_EQ(u[0](1), 4 * (rank() + 1));
  const auto v = view_of({1, 5, 5, 9});
  halo.accumulate(haloark::Reduction::maximum, v);
  EXPECT_EQ(all_of(v), (vector{1, 9, 5, 9}));
  halo.start_accumulate(haloark::Reduction::minimum, v).finish();
  EXPECT_EQ(all_of(v), (vector{1, 9, 1, 9}));
}

TEST(Api, HaloRegions) {
  const haloark::Ghosts<1> ghosts({1}, {2});
  const haloark::Halo<1> halo(Host(), Line::uniform(MPI_COMM_WORLD, {8}, haloark::bounded), ghosts,
                              haloark::HaloOptions{haloark::Stencil::faces});
  EXPECT_EQ(halo.ghosted().size(), 4 + ghosts.lower[0] + ghosts.upper[0]);
  EXPECT_EQ(halo.ghosted(0, Centring::node()).size(), 8);
  EXPECT_EQ(halo.interior(), halo.interior(0, Centring::cell()));
  EXPECT_EQ(halo.rim(), halo.rim(0, Centring::cell()));
  const haloark::Wall<1> wall = halo.walls().at(0);
  EXPECT_EQ(wall.axis, 0);
  EXPECT_EQ(wall.side, rank() == 0 ? haloark::Side::lower : haloark::Side::upper);
  EXPECT_EQ(wall.box, halo.walls(0, Centring::cell()).at(0).box);
  EXPECT_NE(Centring::face(1).nodal[1], Centring::edge(1).nodal[1]);
}

TEST(Api, Field) {
  using haloark::Axis;
  const View<int*****> u("u", 1, 2, 3, 3, 5);
  u(0, 1, 1, 1, 2) = rank() + 1;
  const haloark::FieldOptions options{
      .axes = {Axis::block, Axis::component, Axis::z, Axis::y, Axis::x},
      .components = {.first = 1, .count = haloark::Components::rest},
      .centring = Centring::cell(),
      .first_owned = {2, 1, 1}};
  const haloark::Field field(u, options);
  const auto grid =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {2, 1, 1}, haloark::periodic);
  haloark::Halo(Host(), grid, 1).fill(field);
  EXPECT_EQ(u(0, 1, 0, 0, 1), other() + 1);
  EXPECT_EQ(field.options().components.first, 1);
  EXPECT_EQ(haloark::FieldOptions().axes[0], Axis::none);
  EXPECT_EQ(haloark::FieldOptions().first_owned[0], haloark::FieldOptions::after_ghosts);
}

TEST(Api, Redistribution) {
  const auto spread = view_of({2 * rank(), 2 * rank() + 1});
  const auto parts = rank() == 0 ? vector{view_of({9}), view_of({9, 9, 9})} : vector<View<int*>>();
  const auto blocks = haloark::Field::per_block(parts, {.centring = Centring::cell()});
  EXPECT_EQ(haloark::Field::per_block(parts).options().centring, Centring::cell());
  haloark::redistribute(Host(), ring(), gathered(), spread, blocks,
                        haloark::RedistributionOptions{.transport = staged});

  haloark::Redistribution back(Host(), gathered(), ring());
  back = haloark::Redistribution(Host(), gathered(), ring(), {.transport = staged});
  const std::array targets{view_of({9, 9}), view_of({9, 9}), view_of({9, 9})};
  back.run({blocks, blocks}, {targets[0], targets[1]});
  back.start(haloark::Fields(blocks), targets[2]).finish();
  for (const auto& view : targets) EXPECT_EQ(all_of(view), all_of(spread));
  EXPECT_NE(back.transport().mode, haloark::Transport::automatic);
}

TEST(Api, IndexHalo) {
  haloark::IndexHalo halo(Host(), MPI_COMM_WORLD, vector<std::int64_t>{rank()},
                          vector<std::int64_t>{other()},
                          haloark::IndexHaloOptions{.transport = staged});
  const auto u = view_of({rank() + 1, 0});
  halo.fill(u);
  halo.accumulate(u);
  EXPECT_EQ(all_of(u), (vector{2 * rank() + 2, other() + 1}));
}

TEST(Api, Migration) {
  haloark::Migration migration(
      Host(), ring(), four_units,
      haloark::MigrationOptions{.remove_invalid = true, .keep_removed = true, .transport = staged});
  auto x = view_of({2.0 * other() + 4, std::nan("")});
  auto id = view_of({rank(), 7});
  const haloark::MigrationResult result = migration.run(2, x, id);
  EXPECT_EQ((vector{result.count, result.sent, result.received, result.removed, result.invalid}),
            vector<std::size_t>(5, 1));
  const haloark::Arrivals arrivals = result.arrivals;
  EXPECT_EQ(std::pair(x(arrivals[0]), id(arrivals[0])), std::pair(2.0 * rank(), other()));
  View<double*> lost_x;
  View<int*> lost_id;
  result.read_removed({lost_x, lost_id});
  EXPECT_EQ(lost_id(0), 7);
  EXPECT_EQ(migration.start(1, vector<haloark::Attribute>{x, id}).finish().count, 1U);
  EXPECT_EQ(migration.transport().mode, haloark::Transport::staged);
}

TEST(Api, Boundaries) {
  using haloark::Boundary;
  using Point = haloark::Vector<float, 2>;
  haloark::Migration migration(
      Host(), haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {2, 2}, {true, false}),
      {.lo = {0, 0},
       .hi = {1, 1},
       .lower_boundary = {Boundary::periodic, Boundary::absorbing},
       .upper_boundary = {Boundary::from_grid, Boundary::error}});
  auto x = view_of({Point{0, -1}, Point{0, 2}});
  EXPECT_THROW(static_cast<void>(migration.run(2, x)), haloark::Error);
  EXPECT_EQ(migration.run(1, x).removed, 1U);
  View<double* [2]> rows("rows", 1);
  rows(0, 1) = -1;
  EXPECT_EQ(migration.run(1, rows).removed, 1U);
  EXPECT_EQ(migration.run(1, view_of({0.0}), view_of({-1.0})).removed, 1U);
}

TEST(Api, RankMigration) {
  haloark::RankMigration migration(Host(), MPI_COMM_WORLD);
  auto id = view_of({7, rank()});
  EXPECT_EQ(migration.run(2, view_of({haloark::remove_particle, other()}), id).count, 1U);
  EXPECT_EQ(id(0), other());
  migration = haloark::RankMigration(Host(), MPI_COMM_WORLD, {.transport = staged});
  EXPECT_EQ(migration.start(1, view_of({other()}), id).finish().count, 1U);
  EXPECT_EQ(id(0), rank());
}

TEST(Api, GhostParticles) {
  haloark::GhostParticles ghosts(Host(), ring(), four_units, 0.5,
                                 haloark::GhostParticlesOptions{.transport = staged});
  auto x = view_of({rank() == 0 ? 1.75 : 2.25});
  const haloark::GhostParticlesResult result = ghosts.create(1, x);
  ASSERT_EQ(result.ghosts, 1U);
  x(0) = rank();
  ghosts.fill_with_positions(x);
  EXPECT_EQ(x(1), other());
  auto force = view_of({rank() + 1, 0});
  ghosts.fill(force);
  ghosts.accumulate(force);
  EXPECT_EQ(force(0), 2 * rank() + 2);
  EXPECT_EQ(ghosts.transport().mode, haloark::Transport::staged);
}

TEST(Api, Balance) {
  EXPECT_EQ(haloark::imbalance(MPI_COMM_WORLD, rank()), 2);
  const auto x = view_of({0.5, 1.5});
  EXPECT_EQ(haloark::balance(Host(), ring(), four_units, 2, x).blocks_of(0).at(0).size(), 1);
  const auto weights = rank() == 0 ? view_of({9.0, 1.0}) : view_of({1.0, 1.0});
  EXPECT_EQ(haloark::balance(Host(), ring(), weights).blocks_of(0).at(0).size(), 1);
  const haloark::BalanceOptions wide{.least_width = 2};
  EXPECT_EQ(haloark::balance(Host(), ring(), weights, wide).owned().size(), 2);
  EXPECT_EQ(haloark::balance(Host(), ring(), four_units, 2, x, wide).owned().size(), 2);
}

}  // namespace
}  // namespace v0_1
