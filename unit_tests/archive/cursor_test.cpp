#include <type_traits>
#include <utility>

#include "support/array.hpp"
#include "support/platform.hpp"

namespace {

using namespace support;

static_assert(!std::is_copy_constructible_v<Archive> && !std::is_copy_assignable_v<Archive>);
static_assert(std::is_nothrow_move_constructible_v<Archive> &&
              std::is_nothrow_move_assignable_v<Archive>);

TEST(Cursors, StartAtZeroWithoutMemory) {
  Archive archive;
  archive.clear();
  archive.rewind();
  EXPECT_EQ(archive.size(), 0);
  EXPECT_EQ(archive.capacity(), 0);
  EXPECT_EQ(archive.data(), nullptr);
}

TEST(Cursors, FollowWritesReadsRewindAndClear) {
  const auto source = array_of("source", counting<int>(10));
  const Array<int> target("target", {4});
  Archive archive;
  archive.serialize(exec(), source, 10);
  archive.deserialize(exec(), target, 4);
  archive.deserialize(exec(), target, 4);
  EXPECT_EQ(target.values(), counting(4, 4));
  EXPECT_EQ(archive.size(), 40);
  EXPECT_EQ(archive.remaining(), 8);

  archive.rewind();
  archive.deserialize(exec(), target, 4);
  EXPECT_EQ(target.values(), counting(4, 0));

  const std::size_t capacity = archive.capacity();
  archive.clear();
  EXPECT_EQ(archive.size(), 0);
  EXPECT_EQ(archive.remaining(), 0);
  EXPECT_EQ(archive.capacity(), capacity);
}

TEST(Cursors, GrowthIsGeometricAndKeepsTheBytes) {
  const auto source = array_of("source", counting<int>(1000));
  Archive archive;
  int moves = 0;
  for (std::size_t i = 0; i < 1000; ++i) {
    const std::byte* const before = archive.data();
    archive.serialize(exec(), source, i, 1);
    moves += archive.data() != before ? 1 : 0;
  }
  EXPECT_LE(moves, 11);
  EXPECT_EQ(contents(archive), source.bytes());
}

TEST(Cursors, ReserveKeepsTheBytesAndFixesTheAddress) {
  const auto source = array_of("source", counting<int>(8));
  Archive archive;
  archive.serialize(exec(), source, 4);
  archive.reserve(exec(), 1000);
  const std::byte* const address = archive.data();
  archive.serialize(exec(), source, 4, 4);
  archive.reserve(exec(), 10);
  EXPECT_GE(archive.capacity(), 1000);
  EXPECT_EQ(archive.data(), address);
  EXPECT_EQ(contents(archive), source.bytes());
}

TEST(Cursors, ResizeTakesBytesFromElsewhere) {
  Archive archive;
  archive.resize(12);
  platform().write(archive.data(), bytes_of(counting(3, 7)));
  const Array<int> target("target", {3});
  archive.deserialize(exec(), target, 3);
  EXPECT_EQ(target.values(), counting(3, 7));
}

TEST(Cursors, MoveWithTheArchiveAndLeaveAUsableOne) {
  const auto source = array_of("source", counting<int>(3));
  Archive first;
  first.serialize(exec(), source, 3);
  const Archive second = std::exchange(first, {});
  EXPECT_EQ(contents(second), source.bytes());
  EXPECT_EQ(first.size(), 0);
  first.serialize(exec(), source, 2);
  EXPECT_EQ(contents(first), bytes_of(counting<int>(2)));
}

TEST(Ordering, WithoutAnInstanceTheWorkIsFinishedOnReturn) {
  const auto source = array_of("source", counting<int>(6));
  const auto indices = array_of<int>("indices", {5, 0});
  const Array<int> target("target", {6});
  fence();
  Archive archive;
  const std::vector<std::function<void()>> calls{
      [&] { archive.serialize(source, 2); },
      [&] { archive.serialize(source, indices, 2); },
      [&] { archive.serialize(source, haloark::Box<1>{{3}, {5}}); },
      [&] { archive.reserve(100); },
      [&] { archive.deserialize(target, 1, 2); },
      [&] { archive.deserialize(target, indices, 2); },
      [&] { archive.deserialize(target, haloark::Box<1>{{3}, {5}}); }};
  for (const auto& call : calls) {
    call();
    EXPECT_TRUE(platform().is_idle());
  }
  EXPECT_EQ(target.values(), (std::vector{0, 0, 1, 3, 4, 5}));
}

TEST(Costs, AWarmArchiveTakesOneLaunchACallAndNothingElse) {
  const auto a = array_of("a", counting<double>(100));
  const auto b = array_of("b", counting<std::int16_t>(100), Layout::strided);
  const auto indices = array_of("indices", counting<int>(50));
  Archive archive;
  const std::function<void()> round_trip = [&] {
    archive.clear();
    archive.serialize(exec(), {a, b}, 100);
    archive.serialize(exec(), {a, b}, indices, 50);
    archive.deserialize(exec(), {a, b}, 100);
  };
  round_trip();
  const Costs costs = platform().measure(round_trip);
  EXPECT_EQ(costs.launches, 3);
  EXPECT_EQ(costs.fences + costs.global_fences, 0);
  EXPECT_EQ(costs.allocations, 0);
  EXPECT_EQ(costs.labels, (std::set<std::string>{"haloark::pack", "haloark::unpack"}));
  if (on_host()) {
    EXPECT_EQ(heap_allocations(round_trip), 0);
  }
  fence();
}

TEST(Costs, AWarmCallWithManyViewsOnlyLaunches) {
  const auto source = array_of("source", counting<double>(100));
  const std::vector<haloark::Attribute> many(20, source);
  Archive archive;
  archive.serialize(exec(), many, 100);
  archive.clear();
  const Costs costs = platform().measure([&] { archive.serialize(exec(), many, 100); });
  EXPECT_EQ(costs.launches, 1);
  EXPECT_EQ(costs.fences + costs.global_fences + costs.allocations, 0);
  EXPECT_EQ(read(archive.data() + 19 * 800, 800), source.bytes());
}

TEST(Cursors, AnArchiveMayEndWhileItsWorkIsQueued) {
  const auto source = array_of("source", counting<int>(100'000));
  Array<int> target("target", {100'000});
  {
    Archive archive;
    archive.serialize(exec(), source, 100'000);
    archive.deserialize(exec(), target, 100'000);
  }
  EXPECT_TRUE(target.values() == source.values());
}

TEST(Costs, GrowthFencesOnlyItsInstance) {
  const auto source = array_of("source", counting<double>(100));
  Archive archive;
  archive.serialize(exec(), source, 1);
  const Costs costs = platform().measure([&] { archive.serialize(exec(), source, 100); });
  EXPECT_EQ(costs.allocations, 1);
  EXPECT_EQ(costs.global_fences, 0);
  fence();
}

}  // namespace
