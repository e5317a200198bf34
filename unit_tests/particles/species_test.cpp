// Several species in one migration.
#include <algorithm>
#include <cmath>
#include <deque>
#include <tuple>

#include "support/cells.hpp"
#include "support/drawn_walls.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;

/// Each kind has other Views, so that their particles take odd numbers of bytes.
haloark::Species species_of(Swarm& swarm, std::size_t kind) {
  haloark::Species species{swarm.count, swarm.attributes()};
  species.views.erase(species.views.end() - kind % 3, species.views.end());
  return species;
}

TEST(SpeciesMigration, GivesEachWhatACallOfItsOwnGives) {
  check_property(12, [] {
    const DrawnWalls walls;
    const auto place = [&](std::int64_t number) {
      Vec3 at = scattered(number);
      for (int axis = 0; axis < 3; ++axis)
        at[axis] += static_cast<double>(walls.cell_for(number)[axis]);
      return at;
    };
    std::deque<Swarm> together;
    std::deque<Swarm> alone;
    std::vector<haloark::Species> list;
    for (std::int64_t kinds = draw(0, 4); kinds > 0; --kinds) {
      const std::int64_t size = (draw(0, 2) + rank()) % 3 * draw(1, 60);
      alone.emplace_back(1000 * rank() + 200 * kinds, size, place);
      together.emplace_back(1000 * rank() + 200 * kinds, size, place);
      list.push_back(species_of(together.back(), list.size()));
    }
    // Nothing is within the reach of a rank that has no cells.
    const bool has_reach = draw_flag() && on_all_ranks(!std::ranges::all_of(
                                              walls.decomposition.blocks(), &Box3::empty));
    haloark::Migration migration(exec(), walls.decomposition, walls.domain,
                                 {.reach = has_reach ? std::optional(50) : std::nullopt});
    const std::vector<haloark::MigrationResult> results = migration.run(list);
    bool right = results.size() == list.size();
    for (std::size_t i = 0; i < list.size(); ++i) {
      const auto own = migration.run(alone[i].count, species_of(alone[i], i).views);
      right &= std::tie(own.count, own.sent, own.removed, own.moved) ==
               std::tie(results[i].count, results[i].sent, results[i].removed, results[i].moved);
      right &= together[i].x.first(own.count) == alone[i].x.first(own.count) &&
               together[i].id.first(own.count) == alone[i].id.first(own.count);
      together[i].count = own.count;
      if (i % 3 == 0) together[i].numbers();  // checks the bits
    }
    return on_all_ranks(right);
  });
}

TEST(SpeciesMigration, TakesTheMessagesAndFencesOfOne) {
  haloark::Migration migration(exec(), uneven_grid(), unit_cube);
  const auto costs_of = [&](std::size_t kinds) {
    std::deque<Swarm> swarms;
    std::vector<haloark::Species> list;
    while (list.size() < kinds)  // with room to spare, so that nothing grows
      list.push_back({300, swarms.emplace_back(300 * rank(), 3000, scattered).attributes()});
    const int sends = shim().sends;
    const int collectives = shim().collectives;
    const Costs costs = platform().measure([&] { EXPECT_EQ(migration.run(list).size(), kinds); });
    return std::tuple(shim().sends - sends, shim().collectives - collectives, costs.fences);
  };
  costs_of(4);
  const auto of_four = costs_of(4);
  costs_of(1);
  EXPECT_EQ(of_four, costs_of(1));
}

TEST(SpeciesMigration, MovesNoneIfOneIsRefused) {
  haloark::Migration migration(exec(), uneven_grid(), unit_cube);
  Swarm electrons(20 * rank(), 20, scattered);
  Swarm ions(0, is_last_rank() ? 1 : 0, [](std::int64_t) { return Vec3::filled(HUGE_VAL); });
  EXPECT_REFUSED(migration.run({species_of(electrons, 0), species_of(ions, 0)}), "not finite");
  EXPECT_REFUSED(migration.run({{20, {electrons.x}}, {0, {ions.x, electrons.x}}}), "species 0",
                 "species 1", "overlap");
  if (ranks() > 1) {
    std::vector<haloark::Species> list{species_of(electrons, 0), {0, {ions.x}}};
    if (rank() == 0) list.pop_back();
    EXPECT_REFUSED(migration.run(list), "disagree");
  }
  EXPECT_EQ(electrons.numbers(), counting<std::int64_t>(20, 20 * rank()));
}

TEST(SpeciesMigration, GoesByEachOnesDestinations) {
  haloark::RankMigration migration(exec(), MPI_COMM_WORLD, {.keep_removed = true});
  auto a = array_of<int>("a", {rank(), -5});
  auto b = array_of<double>("b", {rank() + 0.5});
  const auto up = array_of<int>("up", {next_rank(), haloark::remove_particle});
  const auto down = array_of<int>("down", {previous_rank()});
  EXPECT_REFUSED(migration.run({{2, {a}}, {1, {b}}}), "destinations");
  const auto results = migration.run({{.count = 2, .views = {a}, .destinations = up},
                                      {.count = 1, .views = {b}, .destinations = down}});
  EXPECT_EQ(a.first(results.at(0).count), std::vector{previous_rank()});
  EXPECT_EQ(b.first(results.at(1).count), std::vector{next_rank() + 0.5});
  results[0].read_removed(a);
  EXPECT_EQ(a.first(results[0].removed), std::vector{-5});
}

}  // namespace
