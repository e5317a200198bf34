#include "haloark/grid/redistribution.hpp"

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using haloark::Box;
using haloark::Decomposition;
using haloark::periodic;
using haloark::redistribute;

Decomposition<3> pencils(const haloark::Index<3>& rank_grid) {
  return Decomposition<3>::uniform(MPI_COMM_WORLD, {11, 7, 5}, periodic, rank_grid);
}

TEST(Redistribution, TurnsPencilsAgainAndAgain) {
  const auto along_z = pencils({0, 0, 1});
  const auto along_x = pencils({1, 0, 0});
  haloark::Redistribution turn(exec(), along_z, along_x);
  const Array<double> source("source", extents_of(along_z.owned()));
  const Array<double> target("target", extents_of(along_x.owned()), Layout::left);
  for (std::int64_t step = 0; step < 3; ++step) {
    source.assign(NumberedField<double, 3>(along_z, along_z.owned(), Layout::right, step).filled);
    const Costs costs = platform().measure([&] { turn.run(source, target); });
    EXPECT_TRUE(step == 0 || (costs.launches <= 3 && costs.allocations == 0));
    EXPECT_EQ(target.values(),
              (NumberedField<double, 3>(along_x, along_x.owned(), Layout::right, step).filled));
  }
}

TEST(Redistribution, GathersEverythingOnOneRank) {
  const auto grid = uneven_grid();
  const Box<3> whole{{}, grid.cells()};
  const auto one = Decomposition<3>::from_boxes(MPI_COMM_WORLD, grid.cells(), periodic,
                                                std::vector(is_last_rank() ? 1 : 0, whole));
  const NumberedField<int, 3> source(grid, haloark::Halo(exec(), grid, 2).ghosted());
  const Array<int> all("all", extents_of(one.owned()));
  redistribute(exec(), grid, one, source.array, all);
  EXPECT_TRUE(platform().is_idle());
  EXPECT_EQ(all.values(), counting<int>(one.owned().size()));
}

TEST(Redistribution, RefusesWhatDoesNotMatchOnEveryRank) {
  const auto grid = uneven_grid();
  const Array<int> ints("ints", extents_of(grid.owned()));
  const Array<float> floats("floats", extents_of(grid.owned()));
  const Array<int> misfit("misfit", is_last_rank() ? Extents{1, 1, 1} : extents_of(grid.owned()));
  EXPECT_REFUSED(redistribute(exec(), grid, grid, ints, floats), "\"ints\" (int32)",
                 "\"floats\" (float32)");
  EXPECT_REFUSED(redistribute(exec(), grid, grid, {ints, floats}, ints), "2 fields into 1");
  EXPECT_REFUSED(redistribute(exec(), grid, grid, ints, ints), "into itself");
  EXPECT_REFUSED(redistribute(exec(), grid, grid, ints, misfit), "\"misfit\" is 1 x 1 x 1");
  EXPECT_REFUSED(
      redistribute(exec(), grid, Decomposition<3>::uniform(MPI_COMM_WORLD, {9, 9, 9}, periodic),
                   ints, ints),
      "11 x 7 x 5", "9 x 9 x 9");
  if (ranks() == 1) return;
  const auto other = pencils({1, 1, 0});
  EXPECT_REFUSED(haloark::Redistribution(exec(), grid, rank() == 0 ? other : grid), "disagree");
}

}  // namespace
