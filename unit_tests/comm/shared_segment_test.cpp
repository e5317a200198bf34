#include "haloark/comm/detail/shared_segment.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <array>

#include "support/cells.hpp"

namespace {

using namespace support;
using haloark::detail::max_spare_bytes;
using haloark::detail::SharedSegment;

TEST(SharedSegments, OpenToEveryPeerWithThreeDescriptorsToSpare) {
  NEEDS_RANKS(2);
  const haloark::detail::Communicator comm(MPI_COMM_WORLD);
  std::vector<int> peers = counting<int>(ranks());
  std::erase(peers, rank());
  // The first time, MPI may open connections too.
  const std::size_t possible = open_segments(comm, peers, true).size();
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const std::array spare{dup(0), dup(0), dup(0)};
  for (const int descriptor : spare) close(descriptor);
  const rlimit tight{static_cast<rlim_t>(spare.back() + 1), before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &tight);
  const std::size_t opened = open_segments(comm, peers, true).size();
  setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_EQ(opened, possible);
  EXPECT_EQ(opened, peers.size());
}

/// Ranks 0 and 1 open segments to each other.
class SpareSegments : public testing::Test {
 protected:
  void SetUp() override { NEEDS_RANKS(2); }

  std::optional<SharedSegment> open() const {
    const std::array peers{1 - rank()};
    auto segments = open_segments(comm, std::span(peers).first(rank() < 2 ? 1 : 0), true);
    if (segments.empty()) return std::nullopt;
    return std::move(segments.begin()->second);
  }

  /// Marks its outbox, and says that this much has come.
  static void close(std::optional<SharedSegment> segment, std::byte mark,
                    std::size_t received = 1) {
    if (!segment) return;
    *segment->outbox() = mark;
    segment->note_received(received);
    close_segment(1 - rank(), std::move(*segment));
  }

  /// Whether the peer had left that mark.
  static bool has_mark(const std::optional<SharedSegment>& segment, std::byte mark) {
    return segment && *segment->inbox() == mark;
  }

  const haloark::detail::Communicator comm{MPI_COMM_WORLD};
};

TEST_F(SpareSegments, ServeAgainOnceBothEndsHaveClosedThem) {
  close(open(), std::byte{1});
  EXPECT_EQ(has_mark(open(), std::byte{1}), rank() < 2);
}

TEST_F(SpareSegments, DoNotServeWhileOneEndIsOpen) {
  std::optional<SharedSegment> held = open();
  if (held) *held->outbox() = std::byte{2};
  if (rank() == 0) close(std::exchange(held, std::nullopt), std::byte{2});
  const std::optional<SharedSegment> next = open();
  EXPECT_EQ(next.has_value(), rank() < 2);
  EXPECT_FALSE(has_mark(next, std::byte{2}));
}

TEST_F(SpareSegments, OneThatIsTooLargeFreesItsPagesThoughTheSenderKeepsIt) {
  std::optional<SharedSegment> segment = open();
  if (segment) *segment->outbox() = std::byte{6};
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank() == 1) close(std::exchange(segment, std::nullopt), {}, max_spare_bytes + 1);
  MPI_Barrier(MPI_COMM_WORLD);
  ASSERT_EQ(segment.has_value(), rank() == 0);
  if (segment) {
    EXPECT_EQ(*segment->outbox(), std::byte{});
  }
}

TEST_F(SpareSegments, TheOldestGoWhenTheyHoldTooMuch) {
  std::optional<SharedSegment> first = open();
  std::optional<SharedSegment> second = open();
  std::optional<SharedSegment> third = open();
  close(std::move(first), std::byte{3}, max_spare_bytes / 2 + 1);
  close(std::move(second), std::byte{4}, max_spare_bytes / 2);
  close(std::move(third), std::byte{5}, max_spare_bytes + 1);
  EXPECT_EQ(has_mark(open(), std::byte{4}), rank() < 2);
  EXPECT_FALSE(has_mark(open(), std::byte{3}));
}

}  // namespace
