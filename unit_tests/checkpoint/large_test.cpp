// More than 2 GiB on one rank, within the stated memory.
#include "haloark/checkpoint/background_saver.hpp"
#include "support/files.hpp"
#include "support/resident.hpp"

namespace {

using namespace support;

constexpr std::size_t block_words = 1 << 20;
constexpr std::size_t allowance = 128 << 20;

/// Counts up from `first`.
class Numbers {
 public:
  explicit Numbers(std::size_t words) : count(words), array("numbers", {std::int64_t(words)}) {}

  void fill(std::uint64_t first) const {
    for (std::size_t at = 0; at < count; at += block_words) {
      platform().write(array.descriptor().data + 8 * at, block(at, first));
    }
    fence();
  }

  bool is_filled(std::uint64_t first) const {
    for (std::size_t at = 0; at < count; at += block_words) {
      const std::vector<std::byte> expected = block(at, first);
      if (read(array.descriptor().data + 8 * at, expected.size()) != expected) return false;
    }
    return true;
  }

  std::size_t count;
  Array<std::uint64_t> array;

 private:
  std::vector<std::byte> block(std::size_t at, std::uint64_t first) const {
    return bytes_of(counting(std::min(block_words, count - at), first + at));
  }
};

TEST(Large, CheckpointsAroundAndBeyondTwoGibibytesComeBackWithinTheirMemory) {
  const Folder folder;
  const Path path = folder / "large.hark";
  constexpr std::size_t two_to_31 = std::size_t{1} << 31U;
  for (const std::size_t bytes : {two_to_31 - 8, two_to_31 + 8, two_to_31 / 4 * 5}) {
    Numbers numbers(rank() == 0 ? bytes / 8 : 1);
    const haloark::Record record = haloark::array("numbers", numbers.count, numbers.array);
    const auto expect_to_load = [&](std::uint64_t first) {
      numbers.fill(0);
      EXPECT_LT(resident_growth([&] { haloark::load(exec(), MPI_COMM_WORLD, path, record); }),
                allowance);
      EXPECT_TRUE(numbers.is_filled(first));
    };
    numbers.fill(bytes + rank());
    EXPECT_LT(resident_growth([&] { haloark::save(exec(), MPI_COMM_WORLD, path, record); }),
              allowance);
    expect_to_load(bytes + rank());
    if (bytes <= two_to_31 + 8) continue;

    numbers.fill(1);
    EXPECT_LT(resident_growth(
                  [&] { haloark::BackgroundSaver(MPI_COMM_WORLD).save(exec(), path, record); }),
              bytes + allowance);
    expect_to_load(1);
  }
}

}  // namespace
