#include <thread>

#include "haloark/checkpoint/background_saver.hpp"
#include "support/cells.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"
#include "support/save_modes.hpp"

namespace {

using namespace support;
namespace fs = std::filesystem;

class Compression : public FileTest {
 protected:
  std::uintmax_t bytes_on_disk() const {
    std::uintmax_t sum = fs::is_directory(path) ? 0 : fs::file_size(path);
    std::error_code no_folder;
    for (const auto& part : fs::directory_iterator(path, no_folder)) sum += part.file_size();
    MPI_Barrier(MPI_COMM_WORLD);
    return sum;
  }
};

TEST_F(Compression, ShrinksASmoothFieldAndGivesBackItsBits) {
  NEEDS_BLOSC();
  const auto grid =
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {150, 200}, haloark::bounded);
  const NumberedField<double, 2> rho(grid, with_ghosts(grid, 1));
  Swarm swarm = uneven_swarm();
  const std::vector records{haloark::field("rho", grid, rho.array), electrons(swarm)};
  for (const SaveMode& mode : every_save_mode()) {
    haloark::Checkpoint format = mode.format();
    format.piece_bytes = 20'000;
    mode.background ? haloark::BackgroundSaver(MPI_COMM_WORLD, format).save(exec(), path, records)
                    : save(format, records);
    EXPECT_EQ(bytes_on_disk() < 150 * 200 * 8 / 3, mode.compress);
    haloark::verify(MPI_COMM_WORLD, path);
    const NumberedField<double, 2> all(grid, {{}, grid.cells()}, Layout::left);
    all.array.assign({});
    Swarm loaded;
    load(haloark::field("rho", haloark::Box<2>{{}, grid.cells()}, all.array), electrons(loaded));
    EXPECT_TRUE(all.is_filled());
    EXPECT_EQ(loaded.numbers(), swarm.numbers());
  }
}

TEST_F(Compression, StoresNoiseAsItIs) {
  NEEDS_BLOSC();
  const Array<std::uint8_t> bytes("noise", {5000});
  bytes.assign_bytes(noise(5000, rank()));
  save(haloark::array("noise", 5000, bytes));
  const std::uintmax_t plain = bytes_on_disk();
  save(haloark::Checkpoint{.compress = true}, haloark::array("noise", 5000, bytes));
  EXPECT_EQ(bytes_on_disk(), plain);
  const std::vector<std::uint8_t> own = bytes.values();
  EXPECT_NE(text_of(path).find(std::string(own.begin(), own.end())), std::string::npos);
}

TEST_F(Compression, RanksOfOnePartMayNeedDifferentNumbersOfRoundsOrFail) {
  NEEDS_BLOSC();
  const std::int64_t size = rank() == 0 ? 2'200'000 : 3;
  const auto saved = array_of("saved", counting<std::int64_t>(size, rank()));
  const haloark::Record record = haloark::array("many", size, saved);
  save(haloark::Checkpoint{.compress = true}, record);
  {
    const FileFaults injection(
        [](FileCall call, const std::string& /*path*/, std::size_t /*bytes*/) {
          return Fate{call == FileCall::write && is_last_rank() ? ENOSPC : 0};
        });
    EXPECT_REFUSED(save(haloark::Checkpoint{.compress = true}, record), "No space left");
  }
  Array<std::int64_t> loaded("loaded", {0});
  std::int64_t count = 0;
  load(haloark::array("many", count, loaded));
  EXPECT_TRUE(loaded.bytes() == saved.bytes());
}

TEST_F(Compression, InTheBackgroundOnlyTheWriterThreadWrites) {
  NEEDS_BLOSC();
  const FileFaults injection([caller = std::this_thread::get_id()](FileCall call,
                                                                   const std::string& /*path*/,
                                                                   std::size_t /*bytes*/) {
    return Fate{call == FileCall::write && std::this_thread::get_id() == caller ? EIO : 0};
  });
  Swarm swarm = uneven_swarm();
  haloark::BackgroundSaver saver(MPI_COMM_WORLD, {.compress = true});
  saver.save(exec(), path, electrons(swarm));
  saver.finish();
  EXPECT_EQ(fs::exists(path / "part-000002"), ranks() > 1);
}

TEST_F(Compression, IsRefusedByABuildWithoutIt) {
  if (has_blosc) GTEST_SKIP() << "this build has Blosc";
  EXPECT_REFUSED(save(haloark::Checkpoint{.compress = true}, haloark::value("step", 1)),
                 "HALOARK_WITH_BLOSC");
}

}  // namespace
