// More than 2 GiB on one rank, within the stated memory.
#include "haloark/checkpoint/background_saver.hpp"
#include "haloark/formats/openfpm.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/formats/raw.hpp"
#include "support/formats.hpp"
#include "support/resident.hpp"

namespace {

using namespace support;

constexpr std::size_t block_words = 1 << 20;
constexpr std::size_t allowance = 128 << 20;

/// Counts up from `first`.
class Numbers {
 public:
  explicit Numbers(std::size_t words)
      : count(words), array("numbers", {static_cast<std::int64_t>(words)}) {}

  void fill(std::uint64_t first) const {
    for (std::size_t at = 0; at < count; at += block_words) {
      platform().write(array.strided().data + 8 * at, block(at, first));
    }
    fence();
  }

  bool is_filled(std::uint64_t first) const {
    for (std::size_t at = 0; at < count; at += block_words) {
      const std::vector<std::byte> expected = block(at, first);
      if (read(array.strided().data + 8 * at, expected.size()) != expected) return false;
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

/// Saves and loads 2.25 GiB on rank 0, and nothing on the others.
void expect_to_stream(const auto& format, const std::string& file, const auto& record_of) {
  const Folder folder;
  Numbers numbers(rank() == 0 ? 9 << 25 : 0);
  const haloark::Record record = record_of(numbers);
  const auto save = [&] { haloark::save(exec(), MPI_COMM_WORLD, folder / file, format, record); };
  const auto load = [&] { haloark::load(exec(), MPI_COMM_WORLD, folder / file, format, record); };
  numbers.fill(7);
  EXPECT_LT(resident_growth(save), allowance) << file;
  numbers.fill(0);
  EXPECT_LT(resident_growth(load), allowance) << file;
  EXPECT_EQ(numbers.count, rank() == 0 ? 9 << 25 : 0);
  EXPECT_TRUE(numbers.is_filled(7)) << file;
}

TEST(Large, OtherFormatsStreamBeyondTwoGibibytes) {
  const auto as_species = [](Numbers& numbers) {
    return haloark::particles("e", numbers.count, {{"position", numbers.array}});
  };
  const auto as_field = [](Numbers& numbers) {
    std::vector<haloark::Box<1>> own(rank() == 0 ? 1 : 0, {{0}, {9 << 25}});
    auto grid =
        haloark::Decomposition<1>::from_boxes(MPI_COMM_WORLD, {9 << 25}, haloark::bounded, own);
    return haloark::field("property0", std::move(grid),
                          haloark::Field::per_block(std::vector(own.size(), numbers.array)));
  };
  expect_to_stream(haloark::Raw{.collective = true, .type = "uint64"}, "raw.bin", as_field);
  if (HALOARK_HAS_ADIOS2) expect_to_stream(haloark::OpenPmd{}, "openpmd.bp", as_species);
  NEEDS_HDF5();
  expect_to_stream(haloark::OpenPmd{}, "openpmd.h5", as_species);
  expect_to_stream(haloark::OpenFpm{.position = "uint64"}, "particles.h5", as_species);
  expect_to_stream(haloark::OpenFpm{.properties = {"uint64"}, .dimension = 1}, "grid.h5", as_field);
}

}  // namespace
