// Small cases whose answers are written out, most of them ways in which other halos have broken.
#include "haloark/grid/halo.hpp"

#include <algorithm>
#include <cmath>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using haloark::Box;
using haloark::Decomposition;
using haloark::Halo;
using haloark::periodic;
using haloark::Reduction;

template <int Dim>
std::vector<int> after_one_fill(const Decomposition<Dim>& grid,
                                const std::type_identity_t<haloark::Ghosts<Dim>>& ghosts) {
  Halo halo(exec(), grid, ghosts);
  const NumberedField<int, Dim> field(grid, halo.ghosted());
  halo.fill(field.array);
  EXPECT_TRUE(field.is_filled());
  return field.array.values();
}

TEST(Halo, FillsCornersInOneExchange) {
  NEEDS_RANKS(4);
  const FirstRanks four(4);
  if (!four) return;
  const auto values =
      after_one_fill(Decomposition<2>::uniform(four.comm(), {4, 4}, periodic, {2, 2}), 1);
  EXPECT_EQ(values.front(), (std::array{15, 13, 7, 5}.at(rank())));
}

TEST(Halo, FillsAroundBlocksOneCellThick) {
  NEEDS_RANKS(4);
  const FirstRanks four(4);
  if (!four) return;
  const Box<2> box = rank() == 0 ? Box<2>{{0, 0}, {2, 3}} : Box<2>{{2, rank() - 1}, {4, rank()}};
  for (const auto& periodicity : {periodic, haloark::bounded}) {
    after_one_fill(Decomposition<2>::from_boxes(four.comm(), {4, 3}, periodicity, {box}), 1);
  }
}

TEST(Halo, WrapsAroundALoneRank) {
  EXPECT_EQ(after_one_fill(Decomposition<1>::uniform(MPI_COMM_SELF, {4}, periodic), 1),
            (std::vector{3, 0, 1, 2, 3, 0}));
  after_one_fill(Decomposition<2>::uniform(MPI_COMM_WORLD, {4, 9}, periodic, {1, 0}), 1);
  after_one_fill(Decomposition<3>::uniform(MPI_COMM_WORLD, {4, 3, 9}, periodic, {1, 1, 0}), 1);
}

TEST(Halo, TellsTheTwoSidesOfOnePeerApart) {
  NEEDS_RANKS(2);
  const FirstRanks two(2);
  if (!two) return;
  const auto grid = Decomposition<1>::uniform(two.comm(), {4}, periodic);
  EXPECT_EQ(after_one_fill(grid, 1),
            rank() == 0 ? (std::vector{3, 0, 1, 2}) : (std::vector{1, 2, 3, 0}));
  EXPECT_EQ(after_one_fill(grid, {{2}, {1}}),
            rank() == 0 ? (std::vector{2, 3, 0, 1, 2}) : (std::vector{0, 1, 2, 3, 0}));
}

TEST(Halo, MayBeWiderThanABlockOrTheGrid) {
  EXPECT_EQ(after_one_fill(Decomposition<1>::uniform(MPI_COMM_SELF, {2}, periodic), 5),
            (std::vector{1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0}));
  const auto values = after_one_fill(Decomposition<1>::uniform(MPI_COMM_WORLD, {4}, periodic), 2);
  if (ranks() == 4 && rank() == 0) {
    EXPECT_EQ(values, (std::vector{2, 3, 0, 1, 2}));
  }
}

TEST(Halo, FillsUnevenAndEmptyBlocks) {
  after_one_fill(Decomposition<2>::uniform(MPI_COMM_WORLD, {7, 5}, {true, false}), 2);
  after_one_fill(Decomposition<1>::uniform(MPI_COMM_WORLD, {3}, periodic), 1);
}

TEST(Halo, TakesFieldsOfMixedTypesAndLayouts) {
  const auto grid = uneven_grid();
  Halo halo(exec(), grid, 2);
  const NumberedField<std::int16_t, 3> a(grid, halo.ghosted(), Layout::strided, 1000);
  const NumberedField<double, 3> b(grid, halo.ghosted(),
                                   rank() % 2 == 0 ? Layout::left : Layout::right);
  auto filling = halo.start_fill(b.array, a.array);
  while (!filling.test()) {
  }
  EXPECT_TRUE(a.is_filled());
  EXPECT_TRUE(b.is_filled());
}

TEST(Halo, CountsEachGhostOnceWhenARankIsLate) {
  NEEDS_RANKS(4);
  const FirstRanks four(4);
  if (!four) return;
  Halo halo(exec(), Decomposition<2>::uniform(four.comm(), {4, 4}, periodic, {2, 2}), 1);
  const auto field = Array<float>("ones", {4, 4}).assign(std::vector(16, 1.0F));
  if (rank() == 2) fall_behind();
  halo.accumulate(field);
  EXPECT_EQ(field.values(), (std::vector<float>{1, 1, 1, 1, 1, 4, 4, 1, 1, 4, 4, 1, 1, 1, 1, 1}));
}

TEST(Halo, AccumulatesTheSameBitsInAnyLayoutWhoeverIsLate) {
  Halo halo(exec(), uneven_grid(), 2);
  std::vector<double> values(halo.ghosted().size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = 1 / static_cast<double>(1 + scramble(i + rank()) % 997);
  std::set<std::vector<double>> results;
  for (const Layout layout : {Layout::right, Layout::left, Layout::strided}) {
    const auto field = Array<double>("field", extents_of(halo.ghosted()), layout).assign(values);
    if (rank() == static_cast<int>(layout)) fall_behind();
    halo.accumulate(field);
    results.insert(field.values());
  }
  EXPECT_EQ(results.size(), 1);
}

template <class T>
void expect_reductions() {
  // Each rank has two cells. A rank's lower ghost holds -3, as T, and its upper ghost 9.
  Halo halo(exec(), Decomposition<1>::uniform(MPI_COMM_WORLD, {2 * ranks()}, periodic), 1);
  const auto low = static_cast<T>(-3);
  const auto after = [&](Reduction reduction) {
    const auto field = array_of<T>("field", {low, 5, 6, 9});
    halo.accumulate(reduction, field);
    return field.values();
  };
  EXPECT_EQ(after(Reduction::sum), (std::vector<T>{low, 14, 3, 9}));
  EXPECT_EQ(after(Reduction::minimum), (std::vector<T>{low, 5, std::min<T>(low, 6), 9}));
  EXPECT_EQ(after(Reduction::maximum), (std::vector<T>{low, 9, std::max<T>(low, 6), 9}));
}

template <class... Types>
void expect_all_reductions() {
  (expect_reductions<Types>(), ...);
}

TEST(Halo, TakesSumsMinimaAndMaximaOfEveryNumber) {
  expect_all_reductions<float, double, std::int8_t, std::int16_t, std::int32_t, std::int64_t>();
  expect_all_reductions<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>();
}

TEST(Halo, DropsNoNanFromAMinimum) {
  Halo halo(exec(), Decomposition<1>::uniform(MPI_COMM_SELF, {2}, periodic), 1);
  const auto field = array_of<double>("field", {NAN, NAN, 1, 0});
  halo.accumulate(Reduction::minimum, field);
  EXPECT_TRUE(std::isnan(field.values()[1]) && std::isnan(field.values()[2]));
}

TEST(Halo, GivesTheBoxesForOverlapAndForWalls) {
  const Halo halo(exec(), Decomposition<2>::uniform(MPI_COMM_SELF, {5, 4}, {false, true}),
                  {{1, 0}, {2, 1}});
  EXPECT_EQ(halo.ghosted(), (Box<2>{{-1, 0}, {7, 5}}));
  EXPECT_EQ(halo.interior(), (Box<2>{{2, 0}, {4, 3}}));
  EXPECT_EQ(halo.rim(),
            (std::vector<Box<2>>{{{1, 0}, {2, 4}}, {{4, 0}, {6, 4}}, {{2, 3}, {4, 4}}}));
  const auto walls = halo.walls(0, haloark::Centring::node());
  ASSERT_EQ(walls.size(), 2);
  EXPECT_EQ(walls[1].side, haloark::Side::upper);
  EXPECT_EQ(walls[1].box, (Box<2>{{7, 0}, {9, 6}}));
}

TEST(Halo, IsRefusedOnEveryRankForBadOrDifferentWidths) {
  const auto grid = uneven_grid();
  EXPECT_REFUSED(Halo(exec(), grid, -1), "ghost width", "-1");
  EXPECT_REFUSED(Halo(exec(), grid, 1000), "periodic images", "8192");
  if (ranks() == 1) return;
  EXPECT_REFUSED(Halo(exec(), grid, rank() == 0 ? 1 : 2), "disagree", "widths");
}

TEST(Halo, RefusesASecondStartAndAnAxisThatIsNotThere) {
  Halo halo(exec(), uneven_grid(), 1);
  const Array<int> field("field", extents_of(halo.ghosted()));
  EXPECT_REFUSED(halo.fill_axis(3, field), "no axis 3");
  const auto filling = halo.start_fill(field);
  EXPECT_REFUSED(halo.fill(field), "in flight");
}

/// Every rank's ghosts reach every other rank.
class FailedExchange : public testing::Test {
 protected:
  void TearDown() override {
    const NumberedField<int, 1> field(grid, halo.ghosted());
    halo.fill(field.array);
    EXPECT_TRUE(field.is_filled());
  }

  const Decomposition<1> grid =
      Decomposition<1>::uniform(MPI_COMM_WORLD, {3000 * ranks()}, periodic);
  Halo<1> halo{exec(), grid, 3000 * ranks()};
  const std::int64_t size = halo.ghosted().size();
};

TEST_F(FailedExchange, AViewThatDoesNotFitIsNamedThereAndItsRankElsewhere) {
  const auto field = array_of("rho", counting<int>(is_last_rank() ? size - 1 : size));
  if (is_last_rank()) {
    EXPECT_REFUSED(halo.fill(field), "\"rho\" is " + std::to_string(size - 1),
                   "must be " + std::to_string(size));
    EXPECT_EQ(field.values(), counting<int>(size - 1));
  } else {
    EXPECT_REFUSED(halo.fill(field), "failed on rank " + std::to_string(ranks() - 1));
  }
}

TEST_F(FailedExchange, NeighboursNoticeDifferentTypesOrCallsAndStopThere) {
  NEEDS_RANKS(2);
  const Array<int> ints("ints", {size});
  const Array<float> floats("floats", {size});
  const std::vector<std::function<void(Halo<1>&)>> odd_calls{
      [&](Halo<1>& odd) { odd.fill(floats); }, [&](Halo<1>& odd) { odd.fill(ints, floats); },
      [&](Halo<1>& odd) { odd.accumulate(ints); }};
  for (const auto& odd_call : odd_calls) {
    Halo other(exec(), grid, 3000 * ranks());
    EXPECT_REFUSED(rank() == 0 ? odd_call(other) : other.fill(ints), "disagree");
    EXPECT_REFUSED(other.fill(ints), "cannot be used again");
  }
}

TEST_F(FailedExchange, WhatCannotBeSummedIsRefused) {
  const Array<int> ints("ints", {size});
  EXPECT_REFUSED(halo.accumulate(Array<bool>("flags", {size})), "\"flags\"", "bool");
  EXPECT_REFUSED(halo.accumulate(ints, ints), "twice");
}

TEST(Halo, SaysWhomItIsWaitingFor) {
  NEEDS_RANKS(2);
  const FirstRanks two(2);
  if (!two) return;
  Halo halo(exec(), Decomposition<1>::uniform(two.comm(), {4}, periodic), 1,
            {.transport = {.warn_after_seconds = 0}});
  const Array<int> field("field", {4});
  int heard = 0;
  // On a busy machine rank 0 may be the later one, so it gets many tries.
  for (int round = 0; round < 200 && heard == 0; ++round) {
    testing::internal::CaptureStderr();
    if (rank() == 1) fall_behind();
    halo.fill(field);
    heard =
        testing::internal::GetCapturedStderr().find("waited 0 s for rank 1") != std::string::npos
            ? 1
            : 0;
    MPI_Bcast(&heard, 1, MPI_INT, 0, two.comm());
  }
  EXPECT_EQ(heard, 1);
}

}  // namespace
