#include "support/array.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;

TEST(Broadcast, GivesEveryRankTheRootsContentsFromTheStart) {
  for (int root = 0; root < ranks(); ++root) {
    Archive archive;
    archive.write(exec(), rank(), std::string(1000 * rank(), 'x'));
    archive.serialize(exec(), array_of("noise", noise(50'000, rank())), 50'000);
    int number = -1;
    archive.read(exec(), number);
    archive.broadcast(exec(), MPI_COMM_WORLD, root, {.max_message_bytes = 9000});

    std::string text;
    Array<std::byte> bytes("bytes", {0});
    archive.read(exec(), number, text);
    archive.deserialize(exec(), bytes, archive.remaining());
    EXPECT_EQ(number, root);
    EXPECT_EQ(text.size(), 1000 * root);
    EXPECT_TRUE(bytes.values() == noise(50'000, root));
  }
}

TEST(Broadcast, OfNothingEmptiesTheOthers) {
  Archive archive;
  if (rank() > 0) archive.write(1);
  archive.broadcast(MPI_COMM_WORLD, 0);
  EXPECT_EQ(archive.size(), 0);
}

TEST(Broadcast, IsRefusedOnEveryRankAndChangesNothing) {
  Archive archive;
  archive.write(exec(), rank());
  const std::vector<std::byte> before = contents(archive);
  EXPECT_REFUSED(archive.broadcast(exec(), MPI_COMM_WORLD, is_last_rank() ? ranks() : 0),
                 "there is no rank");
  if (ranks() > 1) {
    EXPECT_REFUSED(archive.broadcast(exec(), MPI_COMM_WORLD, rank()), "disagree about the root");
  }
  EXPECT_EQ(contents(archive), before);
}

TEST(Broadcast, OfAGatherThatSkippedAnIndexIsRefusedOnEveryRank) {
  if (on_host()) GTEST_SKIP() << "a host refuses the gather itself";
  const auto source = array_of("source", counting<int>(4));
  const auto indices = array_of<int>("indices", {0, 9});
  Archive archive;
  if (rank() == 0) archive.serialize(exec(), source, indices, 2);
  EXPECT_REFUSED(archive.broadcast(exec(), MPI_COMM_WORLD, 0), "skipped an index");
}

}  // namespace
