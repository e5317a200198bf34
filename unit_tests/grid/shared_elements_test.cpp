// Views that share elements, in every call that writes some.
#include "haloark/grid/redistribution.hpp"
#include "support/cells.hpp"
#include "support/files.hpp"

namespace {

using namespace support;

haloark::Decomposition<1> four_a_rank() {
  return haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {4 * ranks()}, haloark::periodic);
}

haloark::Field components_of(const AnyArray& array, std::int64_t first, std::int64_t count) {
  return {array, {.components = {first, count}}};
}

TEST(SharedElements, AreNotAccumulatedTwice) {
  haloark::Halo halo(exec(), four_a_rank(), 1);
  const Array<int> u("u", {6, 3});
  u.assign(std::vector(18, 1));
  EXPECT_REFUSED(halo.accumulate(components_of(u, 0, 2), components_of(u, 1, 2)), "\"u\"",
                 "overlap");
  EXPECT_REFUSED(halo.accumulate(u, u.part(1, 2, 1)), "overlap");
  halo.accumulate(components_of(u, 0, 1), components_of(u, 1, 2));
  EXPECT_EQ(u.values(), (std::vector{1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1}));
}

TEST(SharedElements, AreFilledOnlyIfTheyAreTheSamePoints) {
  const auto grid = four_a_rank();
  haloark::Halo halo(exec(), grid, 1);
  const Array<int> longer("longer", {7});
  EXPECT_REFUSED(halo.fill(longer.part(0, 0, 6), longer.part(0, 1, 6)), "different points");
  const NumberedField<int, 1> field(grid, halo.ghosted());
  halo.fill(field.array, field.array);
  EXPECT_TRUE(field.is_filled());
}

TEST(SharedElements, AreNotRedistributed) {
  const auto grid = four_a_rank();
  const auto both = Array<int>("both", {5, 2}).assign(counting<int>(10));
  const Array<int> other("other", {4});
  const AnyArray left = both.part(1, 0, 1).part(0, 0, 4);
  const AnyArray right = both.part(1, 1, 1).part(0, 1, 4);
  haloark::Redistribution again(exec(), grid, grid);
  EXPECT_REFUSED(redistribute(exec(), grid, grid, both.part(0, 0, 4), both.part(0, 1, 4)),
                 "overlaps");
  EXPECT_REFUSED(again.run(both.part(0, 0, 4), both.part(0, 1, 4)), "overlaps");
  EXPECT_REFUSED(again.run({left, right}, {other, other}), "into both");
  again.run(left, right);
  EXPECT_EQ(both.values(), (std::vector{0, 1, 2, 0, 4, 2, 6, 4, 8, 6}));
}

TEST(SharedElements, AreNotDeserializedInto) {
  Archive archive;
  const auto indices = array_of("indices", counting<int>(8));
  archive.serialize(exec(), indices, 8);
  const Array<int> pairs("pairs", {4, 2});
  EXPECT_REFUSED(archive.deserialize(exec(), {pairs, pairs.part(1, 1, 1)}, 2), "overlap");
  EXPECT_REFUSED(archive.deserialize(exec(), indices, indices, 2), "index list");
  archive.deserialize(exec(), {pairs.part(1, 0, 1), pairs.part(1, 1, 1)}, 4);
  EXPECT_EQ(pairs.values(), (std::vector{0, 4, 1, 5, 2, 6, 3, 7}));
}

TEST(SharedElements, OfACopyAreWrappedAndGrowWithTheOriginal) {
  haloark::Migration migration(exec(), four_a_rank(), {{0}, {1}});
  const double first_cell = 0.125 / 1024;
  auto x = array_of("x", std::vector(3, 1 + first_cell));
  auto copy = x;
  const std::size_t count = migration.run(3, x, copy).count;
  EXPECT_EQ(count, rank() == 0 ? 3 * ranks() : 0);
  EXPECT_EQ(x.first(count), std::vector(count, first_cell));
  EXPECT_EQ(copy.first(count), std::vector(count, first_cell));
}

TEST(SharedElements, OfDifferentParticlesAreNotMigrated) {
  haloark::Migration migration(exec(), four_a_rank(), {{0}, {1}});
  const auto x = array_of("x", std::vector(41, 0.5));
  EXPECT_REFUSED(migration.run(4, x.part(0, 0, 40), x.part(0, 1, 40)), "share an element");
}

using SharedElementsInFiles = FileTest;

TEST_F(SharedElementsInFiles, AreNotLoadedInto) {
  const auto grid = four_a_rank();
  const auto u = array_of("u", std::vector(4, 1));
  const auto v = array_of("v", std::vector(4, 2));
  save(haloark::field("u", grid, u), haloark::field("v", grid, v), haloark::array("a", 4, u),
       haloark::array("b", 3, v));
  EXPECT_REFUSED(load(haloark::field("v", grid, u), haloark::field("u", grid, u)), "overlap");
  EXPECT_EQ(u.values(), std::vector(4, 1));
  Array<int> one("one", {0});
  int in_a = 0;
  int in_b = 0;
  EXPECT_REFUSED(load(haloark::array("b", in_b, one), haloark::array("a", in_a, one)), "overlap");
}

}  // namespace
