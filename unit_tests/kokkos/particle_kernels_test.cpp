// What a user's own kernels take from a Migration.
#include <algorithm>
#include <tuple>

#include <haloark/haloark.hpp>

#include "support/checks.hpp"
#include "support/drawn_walls.hpp"
#include "support/kokkos_platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"

namespace particle_kernels_test {

using Range = Kokkos::RangePolicy<Kokkos::DefaultExecutionSpace>;
using Location = haloark::Location<3>;
using support::Index3;
using support::instance;

template <class T>
Kokkos::View<T*> view_of(const std::vector<T>& elements) {
  const Kokkos::View<T*> view("view", elements.size());
  Kokkos::deep_copy(view,
                    Kokkos::View<const T*, Kokkos::HostSpace>(elements.data(), elements.size()));
  return view;
}

template <class T>
std::vector<T> elements_of(const Kokkos::View<T*>& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return {host.data(), host.data() + host.size()};
}

/// Locates each cell, and then its centre.
struct Locate {
  haloark::Locator<3> locator;
  Kokkos::View<Index3*> cells;
  Kokkos::View<Location*> found;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const Index3 cell = cells(i / 2);
    haloark::Vector<float, 3> centre{};
    for (int axis = 0; axis < 3; ++axis) centre[axis] = static_cast<float>(cell[axis]) + 0.5F;
    found(i) = i % 2 == 0 ? locator.at_cell(cell) : locator.at_position(centre);
  }
};

std::vector<Location> locations(const haloark::Locator<3>& locator,
                                const std::vector<Index3>& cells) {
  const Locate locate{locator, view_of(cells), view_of(std::vector<Location>(2 * cells.size()))};
  Kokkos::parallel_for("locate", Range(instance(), 0, 2 * cells.size()), locate);
  return elements_of(locate.found);
}

TEST(Locator, FindsTheOwnersThatTheOracleDoesAndFollowsTheDomain) {
  support::check_property(12, [] {
    const support::DrawnWalls walls;
    haloark::Migration migration(instance(), walls.decomposition, {{}, {1, 1, 1}});
    const haloark::Locator<3> locator = migration.locator();
    migration.set_domain(walls.domain);
    std::vector<Index3> cells(200);
    std::ranges::generate(cells, [&, number = 0]() mutable { return walls.cell_for(number++); });
    bool right = true;
    for (std::size_t i = 0; const Location& found : locations(locator, cells)) {
      const support::Landing known = walls.landing_of(cells[i++ / 2]);
      right &= std::tie(found.rank, found.block, found.cell, found.corner) ==
               std::tie(known.rank, known.block, known.cell, known.corner);
    }
    return support::on_all_ranks(right);
  });
}

TEST(Locator, GivesNoOwnerBeyondAWall) {
  const auto grid = haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {4, 4, 4}, haloark::bounded);
  const haloark::Migration migration(instance(), grid, {{}, {4, 4, 4}});
  for (const Location& found : locations(migration.locator(), {{0, 4, 0}, {0, 0, -1}}))
    EXPECT_EQ(found.rank, haloark::no_owner);
}

TEST(Locator, SaysWhatAMigrationDoesInAGap) {
  const auto level = haloark::Decomposition<3>::from_boxes(MPI_COMM_WORLD, {4, 4, 4},
                                                           haloark::bounded, {}, {.gaps = true});
  for (const bool removes : {false, true}) {
    const haloark::Migration migration(instance(), level, {{}, {4, 4, 4}},
                                       {.remove_in_gaps = removes});
    for (const Location& found : locations(migration.locator(), {{1, 2, 3}}))
      EXPECT_EQ(found.rank, removes ? haloark::remove_particle : haloark::no_owner);
  }
}

/// Keeps a View that did not migrate in step with those that did.
struct FollowMoves {
  haloark::Moves moves;
  Kokkos::View<int*> local;

  KOKKOS_INLINE_FUNCTION void operator()(int k) const { local(moves[k].to) = local(moves[k].from); }
};

TEST(Moves, SayWhichParticlesFilledTheHoles) {
  constexpr int size = 9000;
  haloark::RankMigration migration(instance(), MPI_COMM_WORLD);
  std::vector<int> destinations(size, support::rank());
  for (int i = 0; i < size; ++i) {
    if (support::scramble(i) % 3 == 0) destinations[i] = haloark::remove_particle;
  }
  const std::vector<int> numbers = support::counting<int>(size);
  auto id = view_of(numbers);
  const auto local = view_of(numbers);
  const haloark::MigrationResult result = migration.run(size, view_of(destinations), id);
  Kokkos::parallel_for("follow", Range(instance(), 0, result.moved),
                       FollowMoves{result.moves, local});
  EXPECT_EQ(result.moved, std::count(destinations.begin(), destinations.begin() + result.count,
                                     haloark::remove_particle));
  EXPECT_TRUE(elements_of(local) == elements_of(id));
}

}  // namespace particle_kernels_test
