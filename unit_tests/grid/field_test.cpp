#include "support/cells.hpp"
#include "support/platform.hpp"

namespace {

using namespace support;
using haloark::Axis;
using haloark::Decomposition;
using haloark::Field;
using haloark::Halo;

/// Two blocks of two cells, on one rank.
class TwoBlocks : public testing::Test {
 protected:
  Halo<1> halo{
      exec(),
      Decomposition<1>::from_boxes(MPI_COMM_SELF, {4}, haloark::periodic, {{{0}, {2}}, {{2}, {4}}}),
      1};
};

TEST_F(TwoBlocks, MayShareOneViewWithABlockIndex) {
  const auto both = Array<int>("both", {2, 4}).assign({-1, 0, 1, -1, -1, 2, 3, -1});
  halo.fill(Field(both, {.axes = {Axis::block, Axis::x}}));
  EXPECT_EQ(both.values(), (std::vector{3, 0, 1, 2, 1, 2, 3, 0}));
}

TEST_F(TwoBlocks, NeedAViewOrAnIndexEach) {
  EXPECT_REFUSED(halo.fill(Array<int>("one", {4})), "2 blocks", "\"one\"", "per_block");
  EXPECT_REFUSED(halo.fill(Field(Array<int>("few", {1, 4}), {.axes = {Axis::block, Axis::x}})),
                 "\"few\"", "room for 1");
  const std::vector views{Array<int>("two", {4, 2}), Array<int>("three", {4, 3})};
  EXPECT_REFUSED(halo.fill(Field::per_block(views)), "\"three\" has 3 components", "2");
}

/// Three cells on one rank, with one layer of ghosts.
class OneBlock : public testing::Test {
 protected:
  Halo<1> halo{exec(), Decomposition<1>::uniform(MPI_COMM_SELF, {3}, haloark::periodic), 1};
};

TEST_F(OneBlock, MayHaveMoreLayersThanAreExchanged) {
  const auto deep = array_of<int>("deep", {-1, -1, 0, 1, 2, -1, -1, -1});
  halo.fill(Field(deep, {.first_owned = {2}}));
  EXPECT_EQ(deep.values(), (std::vector{-1, 2, 0, 1, 2, 0, -1, -1}));
}

TEST_F(OneBlock, TakesALastIndexForComponents) {
  const auto pairs = Array<int>("pairs", {5, 2}).assign({-1, -1, 0, 10, 1, 11, 2, 12, -1, -1});
  halo.fill(Field(pairs, {.components = {.first = 1}}));
  EXPECT_EQ(pairs.values(), (std::vector{-1, 12, 0, 10, 1, 11, 2, 12, -1, 10}));
  halo.fill(pairs);
  EXPECT_EQ(pairs.values(), (std::vector{2, 12, 0, 10, 1, 11, 2, 12, 0, 10}));
}

TEST_F(OneBlock, GivesTheSharedNodeItsOwnersValue) {
  const auto nodes = array_of<int>("nodes", {100, 1, 2, 3, 10, 1000});
  const Field field(nodes, {.centring = haloark::Centring::node()});
  halo.accumulate(field);
  halo.fill(field);
  EXPECT_EQ(nodes.values(), (std::vector{103, 11, 1002, 103, 11, 1002}));
}

TEST_F(OneBlock, RefusesADescriptionThatDoesNotFit) {
  const Array<int> view("u", {2, 5});
  const auto fill = [&](const haloark::FieldOptions& options) { halo.fill(Field(view, options)); };
  EXPECT_REFUSED(fill({}), "\"u\" is 2 x 5", "must be 5 x 5");
  EXPECT_REFUSED(fill({.axes = {Axis::x}}), "\"u\"", "each of its 2 indices");
  EXPECT_REFUSED(fill({.axes = {Axis::x, Axis::x}}), "each of its 2 indices");
  EXPECT_REFUSED(fill({.axes = {Axis::y, Axis::x}}), "each of its 2 indices");
  EXPECT_REFUSED(fill({.axes = {Axis::component, Axis::x}, .components = {1, 2}}), "2 components",
                 "2 from number 1");
  EXPECT_REFUSED(fill({.axes = {Axis::component, Axis::x}, .first_owned = {2}}), "2 x 5",
                 "at least 2 x 6");
  EXPECT_REFUSED(fill({.axes = {Axis::component, Axis::x}, .first_owned = {0}}), "is 0", "1 ghost");
  EXPECT_REFUSED(halo.fill(Array<int>("cube", {5, 1, 1, 1, 1})), "\"cube\"", "rank 1", "up to 4");
}

TEST(Field, MayHaveFiveIndices) {
  const auto grid = Decomposition<3>::from_boxes(MPI_COMM_SELF, {2, 1, 1}, {true, false, false},
                                                 {{{0, 0, 0}, {1, 1, 1}}, {{1, 0, 0}, {2, 1, 1}}});
  Halo halo(exec(), grid, {{0, 0, 0}, {1, 0, 0}});
  const auto u = Array<int>("u", {2, 2, 1, 1, 2}).assign({1, 0, 2, 0, 3, 0, 4, 0});
  halo.fill(Field(u, {.axes = {Axis::block, Axis::component, Axis::z, Axis::y, Axis::x}}));
  EXPECT_EQ(u.values(), (std::vector{1, 3, 2, 4, 3, 1, 4, 2}));
}

}  // namespace
