// Uneven edges, and domains that change.
#include <algorithm>
#include <cmath>

#include "haloark/particles/ghost_particles.hpp"
#include "support/block_field.hpp"
#include "support/files.hpp"
#include "support/mpi_shim.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using haloark::Boundary;
using haloark::Domain;

/// Cells of very different widths, which fill [0, 1) exactly.
std::vector<double> draw_edges(std::int64_t cells) {
  std::vector<double> edges{0};
  while (std::ssize(edges) < cells)
    edges.push_back(edges.back() + (1 - edges.back()) * (draw_flag() ? 0x1p-10 : 0.375));
  edges.push_back(1);
  return edges;
}

Index3 cell_between(const Domain<3>& domain, const Vec3& x) {
  Index3 cell{};
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] =
        std::ranges::count_if(domain.edges[axis], [&](double at) { return at <= x[axis]; });
  return cell - Index3::filled(1);
}

struct UnevenCube {
  UnevenCube() {
    for (int axis = 0; axis < 3; ++axis) domain.edges[axis] = draw_edges(grid.cells[axis]);
  }

  /// On an edge, just below one, or anywhere.
  Vec3 place(std::int64_t number) const {
    Vec3 at = scattered(number);
    for (int axis = 0; axis < 3; ++axis) {
      const std::uint64_t pick = scramble(3 * number + axis);
      const std::size_t cell = pick / 4 % grid.cells[axis];
      if (pick % 4 == 0) at[axis] = domain.edges[axis][cell];
      if (pick % 4 == 1) at[axis] = std::nextafter(domain.edges[axis][cell + 1], 0.0);
    }
    return at;
  }

  Grid grid = draw_grid(3, 9);
  haloark::Decomposition<3> decomposition =
      draw_flag() ? decomposition_of<3>(grid, draw_blocks(grid, ranks()))
                  : haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, grid.cells, grid.periodic);
  Domain<3> domain;
};

TEST(UnevenEdges, DecideWhoOwnsAPosition) {
  check_property(12, [] {
    const UnevenCube cube;
    const bool is_set_later = draw_flag();
    haloark::Migration migration(exec(), cube.decomposition,
                                 is_set_later ? unit_cube : cube.domain);
    Swarm swarm(200 * rank(), 200, [&](std::int64_t number) { return cube.place(number); });
    if (is_set_later) {
      swarm.migrate(migration);
      migration.set_domain(cube.domain);
    }
    swarm.migrate(migration);
    const bool right = std::ranges::all_of(swarm.numbers(), [&](std::int64_t number) {
      return std::ranges::any_of(cube.decomposition.blocks(), [&](const Box3& box) {
        return box.contains(cell_between(cube.domain, cube.place(number)));
      });
    });
    return on_all_ranks(swarm.is_complete(200 * ranks()) && right);
  });
}

/// How many images of a position are within the cutoff of this rank's blocks.
std::size_t images_near(const UnevenCube& cube, const Vec3& x, double cutoff) {
  std::size_t images = 0;
  haloark::detail::for_each_index(Box3{{-1, -1, -1}, {2, 2, 2}}, [&](const Index3& image) {
    images += std::ranges::any_of(cube.decomposition.blocks(), [&](const Box3& box) {
      bool near = !box.empty();
      for (int axis = 0; axis < 3; ++axis) {
        const double at = x[axis] + static_cast<double>(image[axis]);
        near &= (image[axis] == 0 || cube.grid.periodic[axis]) &&
                at >= cube.domain.edges[axis][box.lo[axis]] - cutoff &&
                at < cube.domain.edges[axis][box.hi[axis]] + cutoff;
      }
      return near;
    });
  });
  return images;
}

TEST(UnevenEdges, DecideWhichParticlesAreGhosts) {
  check_property(12, [] {
    const UnevenCube cube;
    const auto cutoff = draw_from<double>({0.01, 0.2, 0.45});
    const bool is_set_later = draw_flag();
    haloark::Migration migration(exec(), cube.decomposition, cube.domain);
    haloark::GhostParticles ghosts(exec(), cube.decomposition,
                                   is_set_later ? Domain<3>{{}, {50, 50, 50}} : cube.domain,
                                   cutoff);
    if (is_set_later) ghosts.set_domain(cube.domain);
    Swarm swarm(0, rank() == 0 ? 60 : 0, scattered);
    swarm.migrate(migration);
    swarm.count += ghosts.create(swarm.count, swarm.attributes()).ghosts;
    std::vector<std::int64_t> expected;
    for (std::int64_t number = 0; number < 60; ++number)
      expected.insert(expected.end(), images_near(cube, scattered(number), cutoff), number);
    return on_all_ranks(std::ranges::is_permutation(swarm.numbers(), expected));
  });
}

/// Each rank owns one cell of a ring.
class DomainOfARing : public FileTest {
 protected:
  static Domain<1> cells_of(double lo, double width) { return {{lo}, {lo + width * ranks()}}; }

  const haloark::Decomposition<1> grid =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::periodic);
  haloark::Migration<1> migration{exec(), grid, cells_of(0, 1)};
  haloark::GhostParticles<1> ghosts{exec(), grid, cells_of(0, 1), 0.25};
  Array<double> x = array_of<double>("x", {rank() + 0.125});
};

TEST_F(DomainOfARing, MovesWithoutPlanningAgain) {
  const int communicators = shim().open_communicators;
  for (const double lo : {1, 2, 3}) {
    const Costs costs = platform().measure([&] {
      migration.set_domain(cells_of(lo, 1));
      ghosts.set_domain(cells_of(lo, 1));
    });
    EXPECT_EQ(costs.allocations + costs.launches, 0);
    EXPECT_EQ(migration.domain(), cells_of(lo, 1));
    EXPECT_EQ(migration.run(1, x).count, 1);
    EXPECT_EQ(ghosts.create(1, x).ghosts, 1);
    EXPECT_EQ(x.first(2), (std::vector{lo + rank() + 0.125, lo + rank() + 1.125}));
  }
  EXPECT_EQ(shim().open_communicators, communicators);
}

TEST_F(DomainOfARing, ChangesThePeriodOfGhostsThatExist) {
  ASSERT_EQ(ghosts.create(1, x).ghosts, 1);
  ghosts.set_domain(cells_of(0, 2));
  x.assign({2 * rank() + 0.25});
  ghosts.fill_with_positions(x);
  EXPECT_EQ(x.first(2), (std::vector{2 * rank() + 0.25, 2 * rank() + 2.25}));
}

TEST_F(DomainOfARing, CanGetWalls) {
  ASSERT_EQ(ghosts.create(1, x).ghosts, 1);
  Domain<1> walled = cells_of(0, 1);
  walled.lower_boundary = walled.upper_boundary = {Boundary::absorbing};
  migration.set_domain(walled);
  ghosts.set_domain(walled);
  EXPECT_REFUSED(ghosts.fill_with_positions(x), "create");
  EXPECT_EQ(ghosts.create(1, x).ghosts, is_last_rank() ? 0 : 1);
  x.assign({rank() - 0.5});
  EXPECT_EQ(migration.run(1, x).count, is_last_rank() ? 0 : 1);
}

TEST_F(DomainOfARing, StaysIfANewOneIsRefused) {
  const auto expect_refused = [&](const Domain<1>& domain, const std::string& cause) {
    EXPECT_REFUSED(haloark::Migration(exec(), grid, domain), cause);
    EXPECT_REFUSED(migration.set_domain(domain), cause);
    EXPECT_REFUSED(ghosts.set_domain(domain), cause);
  };
  const auto with_edges = [](std::size_t count, double last) {
    Domain<1> domain{.edges = {counting<double>(count)}};
    domain.edges[0].back() = last;
    return domain;
  };
  expect_refused(with_edges(ranks() + 1, ranks() - 1), "must rise");
  expect_refused(with_edges(ranks() + 1, std::nan("")), "must rise");
  expect_refused(with_edges(ranks() + 1, HUGE_VAL), "finite");
  expect_refused(with_edges(ranks() + 2, 100), "edges, not");
  expect_refused({{0}, {100}, {}, {}, {counting<double>(ranks() + 1)}}, "`lo` and `hi`");
  expect_refused(cells_of(1, 0), "not empty");
  if (ranks() > 1) {
    expect_refused(cells_of(rank(), 1), "disagree about the domain");
    expect_refused(with_edges(ranks() + 1, 100 + rank()), "disagree about the domain");
  }
  EXPECT_REFUSED(ghosts.set_domain(cells_of(0, 1e-6)), "cutoff");
  auto moving = migration.start(1, x);
  EXPECT_REFUSED(migration.set_domain(cells_of(5, 1)), "in flight");

  EXPECT_EQ(moving.finish().sent, 0);
  EXPECT_EQ(migration.domain(), cells_of(0, 1));
  EXPECT_EQ(ghosts.create(1, x).ghosts, 1);
  EXPECT_EQ(x.first(2), (std::vector{rank() + 0.125, rank() + 1.125}));
}

TEST_F(DomainOfARing, ThatLiesBetweenTwoFloatsIsNamedAsTheCause) {
  migration.set_domain({{1e8 + 1}, {1e8 + 3}});
  EXPECT_REFUSED(migration.run(1, array_of<float>("x", {1e8})), "no float");
}

TEST_F(DomainOfARing, IsAValueOfACheckpoint) {
  const Domain<2> saved{{1, 2}, {3, 4}, {Boundary::reflecting}, {}, {{}, {2, 2.5, 4}}};
  save(haloark::value("domain", saved));
  Domain<2> loaded{.edges = {{7, 8}}};
  load(haloark::value("domain", loaded));
  EXPECT_EQ(loaded, saved);
  loaded.edges[1][1] = 3;
  EXPECT_NE(loaded, saved);
}

TEST_F(DomainOfARing, LoadsFromTheBytesThatTheFirstReleaseSaved) {
  struct {
    haloark::Vector<double, 2> lo{1, 2}, hi{3, 4};
    haloark::Vector<Boundary, 2> lower{Boundary::absorbing}, upper{Boundary::error};
  } const old;
  save(haloark::value("domain", old));
  Domain<2> loaded{.edges = {{7, 8}}};
  load(haloark::value("domain", loaded));
  EXPECT_EQ(loaded, (Domain<2>{old.lo, old.hi, old.lower, old.upper}));
}

}  // namespace
