#include <utility>

#include "support/array.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using haloark::Received;

/// The bytes are still being written when this returns.
Archive archive_of(const std::vector<std::byte>& bytes) {
  Archive archive;
  archive.resize(exec(), bytes.size());
  if (!bytes.empty()) platform().write(archive.data(), bytes);
  return archive;
}

std::vector<std::byte> payload(int sender, std::size_t bytes) {
  return noise(bytes + sender, sender);
}

TEST(Messages, ArriveWithoutTheirSizeBeingKnown) {
  Archive incoming;
  for (const std::size_t bytes : {0, 1, 70'001, 5, 9 << 20}) {
    Archive outgoing = archive_of(payload(rank(), bytes));
    auto sending = outgoing.start_send(exec(), MPI_COMM_WORLD, next_rank(), 3);
    const Received received = incoming.receive(MPI_COMM_WORLD, previous_rank(), 3);
    sending.finish();
    EXPECT_TRUE(platform().is_idle());
    EXPECT_EQ(received.source, previous_rank());
    EXPECT_EQ(received.bytes, bytes + previous_rank());
    EXPECT_EQ(incoming.remaining(), received.bytes);
    EXPECT_TRUE(contents(incoming) == payload(previous_rank(), bytes));
  }
}

TEST(Messages, BlockingSendsReachAWildcardReceive) {
  NEEDS_RANKS(2);
  if (rank() > 0) {
    archive_of(payload(rank(), 1000)).send(exec(), MPI_COMM_WORLD, 0, 10 + rank());
  }
  std::set<int> senders;
  for (int i = 1; rank() == 0 && i < ranks(); ++i) {
    Archive incoming;
    const Received received = incoming.receive(MPI_COMM_WORLD, MPI_ANY_SOURCE, MPI_ANY_TAG);
    EXPECT_EQ(received.tag, 10 + received.source);
    EXPECT_EQ(contents(incoming), payload(received.source, 1000));
    EXPECT_TRUE(senders.insert(received.source).second);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(Messages, AStartedReceiveLetsEveryRankSendFirst) {
  Archive incoming;
  auto receiving = incoming.start_receive(exec(), MPI_COMM_WORLD, previous_rank());
  archive_of(payload(rank(), 1 << 20)).send(exec(), MPI_COMM_WORLD, next_rank());
  while (!receiving.test()) {
  }
  EXPECT_EQ(receiving.finish().source, previous_rank());
  EXPECT_TRUE(contents(incoming) == payload(previous_rank(), 1 << 20));
}

TEST(Messages, UnderOneTagKeepTheirOrderWhicheverIsFinishedFirst) {
  Archive first = archive_of(payload(rank(), 100'000));
  Archive second = archive_of(payload(rank(), 24));
  Archive first_in;
  Archive second_in;
  {
    auto a = first_in.start_receive(exec(), MPI_COMM_WORLD, previous_rank());
    auto b = second_in.start_receive(exec(), MPI_COMM_WORLD, previous_rank());
    auto c = first.start_send(exec(), MPI_COMM_WORLD, next_rank());
    auto d = second.start_send(exec(), MPI_COMM_WORLD, next_rank());
  }
  EXPECT_EQ(contents(first_in), payload(previous_rank(), 100'000));
  EXPECT_EQ(contents(second_in), payload(previous_rank(), 24));
}

TEST(Messages, AnEarlierWildcardTakesTheOlderOne) {
  for (int round = 0; round < 50; ++round) {
    Archive any;
    Archive fifth;
    auto first = any.start_receive(exec(), MPI_COMM_WORLD, previous_rank(), MPI_ANY_TAG);
    auto second = fifth.start_receive(exec(), MPI_COMM_WORLD, previous_rank(), 5);
    auto older = Archive().start_send(exec(), MPI_COMM_WORLD, next_rank(), 3);
    auto newer = Archive().start_send(exec(), MPI_COMM_WORLD, next_rank(), 5);
    EXPECT_EQ(first.finish().tag, 3);
  }
}

TEST(Messages, AreSplitAtTheSendersThreshold) {
  for (const std::size_t bytes : {6, 7, 8, 700}) {
    Archive outgoing = archive_of(noise(bytes, rank()));
    Archive incoming;
    const int sends = shim().sends;
    auto sending =
        outgoing.start_send(exec(), MPI_COMM_WORLD, next_rank(), 0, {.max_message_bytes = 7});
    incoming.receive(exec(), MPI_COMM_WORLD, previous_rank());
    sending.finish();
    EXPECT_EQ(shim().sends - sends, 1 + (bytes + 6) / 7);
    EXPECT_EQ(contents(incoming), noise(bytes, previous_rank()));
  }
}

TEST(Messages, DoNotOverwriteWhatAQueuedUnpackStillReads) {
  const Array<std::byte> first("first", {500});
  Archive incoming;
  for (int round = 0; round < 2; ++round) {
    Archive outgoing = archive_of(noise(500, 2 * rank() + round));
    auto sending = outgoing.start_send(exec(), MPI_COMM_WORLD, next_rank());
    if (round == 1) incoming.deserialize(exec(), first, 500);
    incoming.receive(exec(), MPI_COMM_WORLD, previous_rank());
  }
  EXPECT_EQ(first.values(), noise(500, 2 * previous_rank()));
}

TEST(Messages, OutliveTheirArchive) {
  auto sending =
      archive_of(payload(rank(), 200'000)).start_send(exec(), MPI_COMM_WORLD, next_rank());
  Archive incoming;
  auto receiving = incoming.start_receive(exec(), MPI_COMM_WORLD, previous_rank());
  const Archive moved = std::move(incoming);
  receiving.finish();
  sending.finish();
  EXPECT_EQ(contents(moved), payload(previous_rank(), 200'000));
}

TEST(Messages, InFlightLockTheirArchives) {
  const Array<int> view("view", {1});
  Archive outgoing = archive_of(noise(8, 0));
  Archive incoming;
  auto receiving = incoming.start_receive(exec(), MPI_COMM_WORLD, previous_rank());
  auto sending = outgoing.start_send(exec(), MPI_COMM_WORLD, next_rank());
  EXPECT_REFUSED(outgoing.clear(), "being sent");
  EXPECT_REFUSED(outgoing.serialize(exec(), view, 1), "being sent");
  EXPECT_REFUSED(incoming.deserialize(exec(), view, 0), "being received");
  sending.finish();
  receiving.finish();
  outgoing.clear();
  EXPECT_EQ(incoming.size(), 8);
}

TEST(Messages, AReceiveFailsOnceItsCommunicatorIsFreed) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  Archive incoming;
  auto orphaned = incoming.start_receive(exec(), comm, previous_rank());
  MPI_Comm_free(&comm);

  // This one may get the same handle, and its message must not go to the first receive.
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  Archive outgoing = archive_of(noise(8, 0));
  auto sending = outgoing.start_send(exec(), comm, next_rank());
  EXPECT_REFUSED(orphaned.finish(), "communicator was freed");
  incoming.receive(exec(), comm, previous_rank());
  sending.finish();
  EXPECT_EQ(contents(incoming), noise(8, 0));
  MPI_Comm_free(&comm);
}

TEST(Messages, ToAndFromNobodyAreEmpty) {
  Archive archive = archive_of(noise(8, 0));
  fence();
  archive.send(MPI_COMM_WORLD, MPI_PROC_NULL);
  EXPECT_EQ(archive.receive(MPI_COMM_WORLD, MPI_PROC_NULL).source, MPI_PROC_NULL);
  EXPECT_EQ(archive.size(), 0);
}

TEST(Messages, RefuseABadAddress) {
  Archive archive;
  EXPECT_REFUSED(archive.send(MPI_COMM_WORLD, ranks()), "no rank");
  EXPECT_REFUSED(archive.receive(MPI_COMM_WORLD, 0, -7), "tag is -7");
  EXPECT_REFUSED(archive.send(MPI_COMM_NULL, 0), "MPI_COMM_NULL");
  EXPECT_REFUSED(archive.send(MPI_COMM_WORLD, 0, 0, {.max_message_bytes = 0}), "max_message_bytes");
}

TEST(Messages, RefuseOneThatIsNotAnArchiveAndLeaveItToItsOwner) {
  const int sent = 42;
  int received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(&sent, 1, MPI_INT, next_rank(), 5, MPI_COMM_WORLD, &request);
  Archive archive;
  EXPECT_REFUSED(archive.receive(MPI_COMM_WORLD, previous_rank(), 5), "not sent by Archive");
  MPI_Recv(&received, 1, MPI_INT, previous_rank(), 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, 42);
}

TEST(Messages, NeverCarryAGatherThatSkippedAnIndex) {
  const auto source = array_of("source", counting<int>(4));
  const auto indices = array_of<int>("indices", {1, 77});
  Archive archive;
  const auto gather_and_send = [&] {
    archive.serialize(exec(), source, indices, 2);
    auto sending = archive.start_send(exec(), MPI_COMM_SELF, 0);
    Archive().receive(exec(), MPI_COMM_SELF, 0);
  };
  EXPECT_REFUSED(gather_and_send(), "77");
}

}  // namespace
