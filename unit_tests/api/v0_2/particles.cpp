#include <filesystem>
#include <tuple>

#include <haloark/haloark.hpp>

#include "../v0_1/host.hpp"

namespace v0_2 {

using haloark::Boundary;
using v0_1::all_of;
using v0_1::Host;
using v0_1::rank;
using v0_1::view_of;

/// Each of the two ranks owns two cells.
inline haloark::Decomposition<1> line() {
  return haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {4}, haloark::bounded);
}
inline haloark::Domain<1> mirrors() {
  return {.lower_boundary = {Boundary::reflecting},
          .upper_boundary = {Boundary::reflecting},
          .edges = {{0, 1, 2, 4, 8}}};
}

TEST(Api, ParticlesAreStoredByCell) {
  haloark::Migration migration(Host(), line(), mirrors(), {.reach = 1});
  auto cell = view_of({2});
  auto last = view_of({1});
  auto block = view_of({0});
  auto within = view_of({0.25});
  auto speed = view_of({3.0});
  const haloark::MigrationResult result = migration.run(
      1, haloark::as_local_cell(cell), haloark::rebased(last), haloark::as_block(block),
      haloark::reflected(speed), haloark::as_fraction(within));
  ASSERT_EQ(result.count, 2 * rank());
  EXPECT_EQ(result.held_back + result.moved, 0);
  if (rank() == 0) return;
  EXPECT_EQ((std::vector{cell(0), last(0), cell(1), last(1)}), (std::vector{1, 2, 0, -1}));
  EXPECT_EQ(std::pair(within(0), speed(0)), std::pair(0.75, -3.0));
}

struct Ion {
  double x = 0;
  double v = 0;
};

TEST(Api, SpeciesMigrateTogetherInADomainThatChanges) {
  haloark::Migration migration(Host(), line(), {{0}, {1}});
  haloark::GhostParticles ghosts(Host(), line(), {{0}, {1}}, 0.5);
  migration.set_domain(mirrors());
  ghosts.set_domain(migration.domain());
  const haloark::Location<1> found = migration.locator().at_position(haloark::Vector<double, 1>{9});
  EXPECT_EQ(std::tuple(found.rank, found.block, found.cell[0], found.corner[0]),
            std::tuple(1, 0, 3, 2));
  EXPECT_NE(migration.locator().at_cell({0}).rank, haloark::no_owner);

  Kokkos::View<Ion*, Host> ions("ions", 1);
  ions(0) = {rank() == 0 ? -1.75 : 9, 1};
  Kokkos::View<float* [3], Host> x("x", 1);
  const auto grow = [&](std::size_t size) { Kokkos::resize(x, size); };
  const std::vector<haloark::Species> species{
      {1, {haloark::as_position(ions, &Ion::x), haloark::reflected.along(0)(ions, &Ion::v)}},
      {1, {haloark::as_position(haloark::growing(x, grow), {2})}}};
  const std::vector<haloark::MigrationResult> results = migration.run(species);
  EXPECT_EQ(results.at(1).count, rank() == 0 ? 2 : 0);
  EXPECT_EQ(std::pair(ions(0).x, ions(0).v), std::pair(rank() == 0 ? 1.75 : 7, -1.0));
  EXPECT_EQ(ghosts.create(1, haloark::as_position(ions, &Ion::x)).ghosts, rank());
  EXPECT_EQ(migration.start({{0, {haloark::as_position(x, {0})}}}).finish().size(), 1);

  haloark::Domain<1> loaded;
  haloark::save(Host(), MPI_COMM_WORLD, "domain.hark",
                haloark::value("domain", migration.domain()));
  haloark::load(Host(), MPI_COMM_WORLD, "domain.hark", haloark::value("domain", loaded));
  EXPECT_EQ(loaded, mirrors());
  if (rank() == 0) std::filesystem::remove("domain.hark");
}

TEST(Api, AResultSaysWhoMoved) {
  auto id = view_of({7, 8});
  const auto destinations = view_of({haloark::remove_particle, rank()});
  haloark::RankMigration migration(Host(), MPI_COMM_WORLD);
  const auto results = migration.run({{.count = 2, .views = {id}, .destinations = destinations}});
  ASSERT_EQ(results.at(0).moved, 1);
  EXPECT_EQ(results[0].moves[0].from, 1);
  EXPECT_EQ(results[0].moves[0].to, 0);
}

TEST(Api, ParticlesAreSorted) {
  const auto grid = line();
  const int lo = 2 * rank();
  for (const haloark::SortOrder& order :
       {by_cell(grid), by_cell(grid, mirrors()), by_morton(grid), by_morton(grid, mirrors()),
        by_tile(grid, {1}), by_tile(grid, mirrors(), {1}),
        haloark::by_key(view_of({1, 0, 1}), 2)}) {
    const auto cell = view_of({lo + 1, lo, lo + 1});
    const auto id = view_of({0, 1, 2});
    Kokkos::View<int*, Host> starts;
    Kokkos::View<int*, Host> counts;
    EXPECT_EQ(
        haloark::sort(
            Host(), order, 3, {haloark::as_cell(cell), id},
            {.starts = starts, .counts = counts, .first_axis_fastest = true, .view_by_view = true}),
        2);
    EXPECT_EQ(all_of(id), (std::vector{1, 0, 2}));
    EXPECT_EQ(std::pair(starts(1), counts(1)), std::pair(1, 2));
  }
}

TEST(Api, AWindowShifts) {
  haloark::Halo halo(Host(), line(), 0);
  const auto u = view_of({2 * rank() + 1, 2 * rank() + 2});
  const std::vector<haloark::EmptyBox<1>> empty = halo.shift(0, -1, u);
  EXPECT_EQ(all_of(u), (rank() == 0 ? std::vector{2, 3} : std::vector{4, 0}));
  ASSERT_EQ(empty.size(), rank());
  for (const haloark::EmptyBox<1>& one : empty)
    EXPECT_EQ(std::tuple(one.block, one.cells.lo[0], one.points.at(0).lo[0]), std::tuple(0, 3, 1));
}

TEST(Api, SpeciesAndCellsAreBalancedTogether) {
  const auto x = view_of({0.5});
  const haloark::Species heavy{.count = 1, .views = {x}, .cost = 10};
  const auto weights = view_of({1, 1});
  EXPECT_EQ(balance(Host(), line(), mirrors(), {heavy}, weights).blocks_of(0).at(0).hi[0], 1);
  EXPECT_EQ(balance(Host(), line(), mirrors(), {heavy, heavy},
                    {.keep_whole = {false, true, true}, .cut_multiple = 2})
                .blocks_of(0)
                .at(0)
                .hi[0],
            2);
}

}  // namespace v0_2
