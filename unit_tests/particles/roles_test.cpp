// Positions among other components or members, and what a reflecting side does to them.
#include <algorithm>
#include <cmath>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/particles/ghost_particles.hpp"
#include "support/cells.hpp"
#include "support/drawn_walls.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::as_position;
using haloark::Boundary;
using haloark::reflected;

struct Particle {
  std::int32_t tag = 0;
  float vz = 0;
  double z = 0;
  std::int64_t number = 0;
  haloark::Vector<double, 2> xy{};
  float vxy[2] = {};

  friend bool operator==(const Particle&, const Particle&) = default;
};

/// A quarter of the way into a cell, or mirrored to three quarters.
Particle particle_at(std::int64_t number, const Index3& cell, const Index3& sign) {
  const auto x = [&](int axis) { return static_cast<double>(4 * cell[axis] + 2 - sign[axis]) / 4; };
  const auto v = [&](int axis) { return static_cast<float>(sign[axis] * (number + axis + 1)); };
  return {static_cast<std::int32_t>(-number), v(2), x(2), number, {x(0), x(1)}, {v(0), v(1)}};
}

TEST(StructMigration, MovesWholeStructsAndReflectsTheNamedMembers) {
  check_property(15, [] {
    constexpr std::int64_t size = 150;
    const DrawnWalls walls;
    const bool reflects_velocity = draw_flag();
    std::vector<Particle> particles;
    for (const std::int64_t number : counting(size, size * rank()))
      particles.push_back(particle_at(number, walls.cell_for(number), {1, 1, 1}));
    auto view = array_of("particles", particles);
    std::vector views{as_position(view, &Particle::xy, &Particle::z)};
    if (reflects_velocity) views.push_back(reflected(view, &Particle::vxy, &Particle::vz));
    haloark::Migration migration(exec(), walls.decomposition, walls.domain);
    particles = view.first(migration.run(size, views).count);

    std::vector<Particle> expected;
    for (const std::int64_t number : walls.own_numbers(size * ranks())) {
      const Landing landing = walls.landing_of(walls.cell_for(number));
      Particle& one = expected.emplace_back(particle_at(number, landing.cell, landing.sign));
      if (reflects_velocity) continue;
      for (float* const v : {&one.vxy[0], &one.vxy[1], &one.vz}) *v = std::abs(*v);
    }
    std::ranges::sort(particles, {}, &Particle::number);
    return on_all_ranks(particles == expected);
  });
}

/// Rank r owns [r, r + 1) x [0, 1), which wraps along the first axis and reflects along the second.
class RolesInAChannel : public testing::Test {
 protected:
  haloark::Migration<2> migration{
      exec(),
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {ranks(), 1}, {true, false}, {0, 1}),
      {.lo = {0, 0},
       .hi = {static_cast<double>(ranks()), 1},
       .lower_boundary = {Boundary::from_grid, Boundary::reflecting},
       .upper_boundary = {Boundary::from_grid, Boundary::reflecting}}};
  const double own = rank();
};

TEST_F(RolesInAChannel, NameWhichComponentsCount) {
  for (const Layout layout : {Layout::right, Layout::left}) {
    auto x = Array<double>("x", {1, 3}, layout).assign({-0.25, 1e9, own + 1.5});
    auto v = array_of<haloark::Vector<int, 3>>("v", {{1, 2, 3}});
    EXPECT_EQ(migration.run(1, as_position(x, {2, 0}), reflected(v, {2, 0})).count, 1);
    EXPECT_EQ(x.first(3), (std::vector{0.25, 1e9, own + 0.5}));
    EXPECT_EQ(v.first(1).at(0), (haloark::Vector<int, 3>{-1, 2, 3}));

    x.assign({own + 1.5, 7, 5.25});
    EXPECT_EQ(migration.run(1, as_position(x, {0, 2})).count, 1);
    EXPECT_EQ(x.first(3), (std::vector{own + 0.5, 7.0, 0.75}));
  }
}

TEST_F(RolesInAChannel, AParticleOnTheWallOrFarBeyondEndsInside) {
  const std::vector<float> given{1, 0, -0.0F, 2, -1, 1e30F, -7.25F, 6.5F, -1e-40F};
  const float top = std::nextafter(1.0F, 0.0F);
  auto x = array_of("x", std::vector(given.size(), static_cast<float>(own)));
  auto y = array_of("y", given);
  auto vx = array_of("vx", std::vector(given.size(), 1.0));
  auto vy = array_of("vy", std::vector(given.size(), 1.0));
  ASSERT_EQ(migration.run(given.size(), x, y, reflected(vx), reflected(vy)).count, given.size());
  const std::vector<float> found = y.values();
  EXPECT_TRUE(std::ranges::all_of(found, [](float at) { return at >= 0 && at < 1; }));
  EXPECT_EQ(y.first(5), (std::vector{top, 0.0F, 0.0F, 0.0F, top}));
  EXPECT_EQ(std::pair(found[6], found[7]), std::pair(0.75F, 0.5F));
  EXPECT_EQ(vy.first(5), (std::vector{-1.0, 1.0, 1.0, -1.0, -1.0}));
  EXPECT_EQ(vx.values(), std::vector(given.size(), 1.0));
}

TEST_F(RolesInAChannel, TakeNoGuessAtTheAxisOfAFurtherScalar) {
  auto x = array_of<haloark::Vector<double, 2>>("x", {{own, -0.5}});
  std::vector<Array<double>> v;
  std::vector<haloark::Attribute> views{x};
  while (v.size() < 6) v.push_back(array_of<double>("v", {1}));
  for (Array<double>& one : v) views.push_back(reflected(one));
  EXPECT_REFUSED(migration.run(1, views), "`reflected.along(axis)`");
  EXPECT_REFUSED(migration.run(1, x, reflected.along(2)(v[0])), "not axis 2");
  EXPECT_EQ(migration
                .run(1, x, reflected.along(1)(v[2]), reflected(v[0]), reflected(v[1]),
                     reflected.along(0)(v[3]))
                .count,
            1);
  for (std::size_t i = 0; i < v.size(); ++i) EXPECT_EQ(v[i].values()[0], i == 1 || i == 2 ? -1 : 1);
}

TEST(Roles, OfGhostsMustStayAndLocalCellsAreNotSaved) {
  const auto grid =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::periodic);
  haloark::GhostParticles ghosts(exec(), grid, {{0}, {static_cast<double>(ranks())}}, 0.25);
  auto x = array_of<Vec3>("x", {{7, 8, rank() + 0.125}});
  ASSERT_EQ(ghosts.create(1, as_position(x, {2})).ghosts, 1);
  EXPECT_REFUSED(ghosts.fill_with_positions(as_position(x, {0})), "other scalars");
  EXPECT_EQ(x.first(2).at(1), (Vec3{7, 8, rank() + 1.125}));

  const Folder folder;
  const auto cell = array_of<int>("cell", {0});
  EXPECT_REFUSED(
      haloark::save(exec(), MPI_COMM_WORLD, folder / "p.hark",
                    haloark::particles("p", 1, {{"cell", haloark::as_local_cell(cell)}})),
      "\"cell\"", "corner");
}

TEST_F(RolesInAChannel, ThatDoNotSuitTheViewsAreRefused) {
  auto x = array_of<Vec3>("x", {{own, 0, 0}});
  auto v = array_of<Vec3>("v", {{}});
  auto particles = array_of<Particle>("particles", {{}});
  const auto position = as_position(x, {0, 1});
  EXPECT_REFUSED(migration.run(1, x), "\"x\"", "`as_position`");
  EXPECT_REFUSED(migration.run(1, as_position(x)), "names 3 scalars", "2 axes");
  EXPECT_REFUSED(migration.run(1, as_position(x, {0, 3})), "component 3");
  EXPECT_REFUSED(migration.run(1, as_position(x, {1, 1})), "named twice");
  EXPECT_REFUSED(migration.run(1, as_position(x, {1})), "each of the grid's 2 axes");
  EXPECT_REFUSED(migration.run(1, v, position), "must come first");
  EXPECT_REFUSED(migration.run(1, position, reflected(v)), "\"v\"", "2 axes");
  EXPECT_REFUSED(migration.run(1, position, reflected(v, {1})), "each of the grid's 2 axes");
  EXPECT_REFUSED(migration.run(1, position, haloark::as_fraction(v, {0, 1})), "only with cells");
  EXPECT_REFUSED(migration.run(1, as_position(particles)), "name a struct's members");
  if (ranks() == 1) return;
  EXPECT_REFUSED(migration.run(1, rank() == 0 ? position : as_position(x, {0, 2})), "disagree");
}

}  // namespace
