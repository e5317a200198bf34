// Messages whose sizes do not fit an int. They need about 18 GiB, so they are labelled "large".
#include "support/checks.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;

constexpr std::size_t block_bytes = 32 << 20;

std::vector<std::byte> block_at(std::size_t offset, std::size_t total) {
  std::vector<std::uint64_t> words(block_bytes / 8);
  std::iota(words.begin(), words.end(), scramble(offset + total));
  std::vector<std::byte> bytes = bytes_of(words);
  bytes.resize(std::min(block_bytes, total - offset));
  return bytes;
}

void expect_to_arrive(std::size_t bytes) {
  Archive archive;
  if (rank() == 0) {
    archive.resize(exec(), bytes);
    for (std::size_t at = 0; at < bytes; at += block_bytes)
      platform().write(archive.data() + at, block_at(at, bytes));
    archive.send(exec(), MPI_COMM_WORLD, 1);
  } else if (rank() == 1) {
    ASSERT_EQ(archive.receive(exec(), MPI_COMM_WORLD, 0).bytes, bytes);
    for (std::size_t at = 0; at < bytes; at += block_bytes) {
      const std::vector<std::byte> expected = block_at(at, bytes);
      ASSERT_TRUE(read(archive.data() + at, expected.size()) == expected) << "from byte " << at;
    }
  }
}

TEST(Large, MessagesAroundTwoAndFourGibibytesArriveWhole) {
  NEEDS_RANKS(2);
  constexpr std::size_t two_to_31 = std::size_t{1} << 31U;
  for (const std::size_t bytes : {two_to_31 - 1, two_to_31, 2 * two_to_31 + 8}) {
    expect_to_arrive(bytes);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

}  // namespace
