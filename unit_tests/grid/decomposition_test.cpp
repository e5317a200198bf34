#include <array>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using haloark::Box;
using haloark::Decomposition;
using haloark::periodic;

TEST(Decomposition, FollowsACartesianCommunicator) {
  std::array<int, 2> counts{};
  MPI_Dims_create(ranks(), 2, counts.data());
  const std::array periods{0, 1};
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, counts.data(), periods.data(), 1, &cart);
  std::array<int, 2> at{};
  MPI_Cart_coords(cart, rank(cart), 2, at.data());

  const auto grid = Decomposition<2>::cartesian(cart, {3 * counts[0], 50 * counts[1]});
  EXPECT_EQ(grid.owned(), (Box<2>{{3 * at[0], 50 * at[1]}, {3 * at[0] + 3, 50 * at[1] + 50}}));
  EXPECT_TRUE(!grid.is_periodic(0) && grid.is_periodic(1));
  EXPECT_REFUSED(Decomposition<3>::cartesian(cart, {4, 4, 4}), "2 dimensions", "3");
  EXPECT_REFUSED(Decomposition<2>::cartesian(MPI_COMM_WORLD, {4, 4}), "MPI_Cart_create");
  MPI_Comm_free(&cart);
}

TEST(Decomposition, WorksOnAnyCommunicatorAndOutlivesIt) {
  MPI_Comm reversed_half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, -rank(), &reversed_half);
  const auto grid = uneven_grid(reversed_half);
  MPI_Comm_free(&reversed_half);
  haloark::Halo halo(exec(), grid, 1);
  const NumberedField<int, 3> field(grid, halo.ghosted(), Layout::right, 1000 * (rank() % 2));
  halo.fill(field.array);
  EXPECT_TRUE(field.is_filled());
}

TEST(Decomposition, KeepsEachRanksBoxesInTheirOrder) {
  constexpr std::int64_t wide = std::int64_t{1} << 40;
  const auto boxes_of = [](std::int64_t r) {
    return std::vector<Box<1>>{{{(2 * r + 1) * wide}, {(2 * r + 2) * wide}},
                               {{2 * r * wide}, {(2 * r + 1) * wide}}};
  };
  const auto grid = Decomposition<1>::from_boxes(MPI_COMM_WORLD, {2 * ranks() * wide}, periodic,
                                                 boxes_of(rank()));
  EXPECT_EQ(grid.blocks(), boxes_of(rank()));
  EXPECT_EQ(grid.blocks_of(next_rank()), boxes_of(next_rank()));
  EXPECT_EQ(grid.owned(1), boxes_of(rank())[1]);
  EXPECT_REFUSED(grid.owned(), "2 blocks");
  EXPECT_REFUSED(grid.owned(2), "no block 2");
}

TEST(Decomposition, RefusesGapsAndOverlapsOnEveryRankNamingTheBoxes) {
  // The last rank has the boxes, and the others none.
  const auto make = [](const std::vector<Box<2>>& boxes) {
    return Decomposition<2>::from_boxes(MPI_COMM_WORLD, {8, 4}, periodic,
                                        is_last_rank() ? boxes : std::vector<Box<2>>{});
  };
  EXPECT_REFUSED(make({{{0, 0}, {5, 4}}, {{4, 0}, {7, 4}}}), "[0, 5) x [0, 4) overlaps",
                 "[4, 7) x [0, 4)");
  EXPECT_REFUSED(make({{{0, 0}, {4, 4}}, {{4, 0}, {8, 3}}}), "gap of 4 cells", "x [3, 4)",
                 "beside");
  EXPECT_REFUSED(make({}), "gap of 32 cells");
  EXPECT_REFUSED(make({{{0, 0}, {9, 4}}}), "[0, 9) x [0, 4)", "beyond the grid of 8 x 4");
  EXPECT_REFUSED(make({{{8, 0}, {0, 4}}}), "ends before it starts");
}

TEST(Decomposition, RefusesImpossibleOrDifferentSizes) {
  EXPECT_REFUSED(Decomposition<2>::uniform(MPI_COMM_WORLD, {4, 0}, periodic), "4 x 0");
  EXPECT_REFUSED(Decomposition<2>::uniform(MPI_COMM_WORLD, {1 << 30, 1 << 30}, periodic), "2^56");
  EXPECT_REFUSED(Decomposition<1>::uniform(MPI_COMM_WORLD, {99}, periodic, {ranks() + 1}),
                 "rank grid");
  if (ranks() == 1) return;
  EXPECT_REFUSED(Decomposition<1>::uniform(MPI_COMM_WORLD, {10 + rank()}, periodic), "disagree");
}

TEST(Decomposition, FollowsTheExtentsOnACartesianCommunicator) {
  std::array sizes{0, 0};
  std::array periods{1, 0};
  std::array at{0, 0};
  MPI_Dims_create(ranks(), 2, sizes.data());
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, sizes.data(), periods.data(), 0, &cart);
  MPI_Cart_coords(cart, rank(), 2, at.data());
  using Plane = haloark::Decomposition<2>;
  const auto before = [](std::int64_t i, std::int64_t j) {
    return haloark::Index<2>{i * (i + 1) / 2, 3 * j};
  };
  const Plane grid = Plane::from_extents(cart, {at[0] + 1, 3});
  EXPECT_EQ(grid.cells(), before(sizes[0], sizes[1]));
  EXPECT_EQ(grid.owned(), (haloark::Box<2>{before(at[0], at[1]), before(at[0] + 1, at[1] + 1)}));
  EXPECT_TRUE(grid.is_periodic(0) && !grid.is_periodic(1));
  EXPECT_TRUE(Plane::from_extents(cart, {1, 1}, haloark::periodic).is_periodic(1));
  EXPECT_REFUSED(Plane::from_extents(cart, {is_last_rank() ? -1 : 1, 1}), "gives -1 cells");
  if (ranks() > 1) {
    EXPECT_REFUSED(Plane::from_extents(cart, {1, 1 + rank()}), "one place along axis 1");
  }
  MPI_Comm_free(&cart);
}

}  // namespace
