// Raw files, byte for byte.
#include "haloark/formats/raw.hpp"

#include "haloark/formats/detail/sieving.hpp"
#include "support/formats.hpp"

namespace {

using namespace support;
using haloark::field;
using haloark::Raw;
using haloark::RawLayout;
using FormatRaw = FileTest;

/// The file of a NumberedField, from the definition of the log layout.
std::string file_of(const haloark::Decomposition<2>& grid, const haloark::Index<2>& tile,
                    std::int64_t offset = 0) {
  const haloark::Box<2> all{{}, grid.cells()};
  std::vector<double> cells(all.size());
  for (const auto& index : indices_in(all)) {
    const auto [x, y] = std::pair(index[0], index[1]);
    const std::int64_t tile_number = y / tile[1] * (all.hi[0] / tile[0]) + x / tile[0];
    cells[(tile_number * tile[1] + y % tile[1]) * tile[0] + x % tile[0]] =
        static_cast<double>(cell_number(grid, index) + offset);
  }
  return {reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(double)};
}

TEST_F(FormatRaw, BothLayoutsAreWrittenAndReadInEveryMode) {
  const auto grid = sliced<2>({3 * ranks(), 4}, 0);
  const auto other = sliced(grid.cells(), 1);
  const NumberedField<double, 2> saved(grid, with_ghosts(grid, 1));
  for (const RawLayout layout : {RawLayout::canonical, RawLayout::log}) {
    for (const bool collective : {false, true}) {
      replace(path, std::string(10'000, 'x'));  // no tail of it may remain
      save(Raw{.layout = layout, .collective = collective, .sync = collective},
           field("v", grid, saved.array));
      EXPECT_EQ(text_of(path),
                file_of(grid, layout == RawLayout::log ? haloark::Index<2>{3, 4} : grid.cells()));

      const auto loaded = blank_field<double>(other, Layout::left);
      load(Raw{.layout = layout, .collective = collective, .tile = {3, 4}},
           field("v", other, loaded.array));
      EXPECT_EQ(loaded.array.values(), loaded.unfilled);
    }
  }
}

TEST_F(FormatRaw, RefusesAFileOfAnotherSize) {
  const auto grid = sliced<2>({5, 4}, 0);
  const NumberedField<double, 2> v(grid, grid.owned());
  replace(path, std::string(159, 'x'));
  EXPECT_REFUSED(load(Raw{}, field("v", grid, v.array)), "state.hark", "cut short", "160");
  EXPECT_REFUSED(save(Raw{}, field("u", grid, v.array), field("v", grid, v.array)), "one field");
  EXPECT_REFUSED(save(Raw{.layout = RawLayout::log, .tile = {2, 2}}, field("v", grid, v.array)),
                 "equal tiles");
  EXPECT_EQ(text_of(path), std::string(159, 'x'));
}

TEST_F(FormatRaw, APatternOrAnotherTypeIsNotIgnored) {
  const auto grid = sliced<2>({3 * ranks(), 4}, 0);
  const NumberedField<double, 2> v(grid, grid.owned());
  const haloark::Record record = field("v", grid, v.array);
  EXPECT_REFUSED(save(Raw{.type = "float32"}, record), "as float32");
  EXPECT_REFUSED(haloark::save(exec(), MPI_COMM_WORLD, folder / "v_%06T.bin", Raw{}, record),
                 "only openPMD");
  EXPECT_REFUSED(haloark::save(exec(), MPI_COMM_WORLD, folder / "v_%T.h5", record), "only openPMD");
  EXPECT_EQ(folder.names(), Names{});
}

TEST_F(FormatRaw, ACollectiveLoadThatARankSitsOutIsRefused) {
  NEEDS_RANKS(2);
  const auto grid = sliced<2>({ranks(), 4}, 0);
  const NumberedField<double, 2> v(grid, grid.owned());
  std::vector records{field("v", grid, v.array)};
  const Raw format{.collective = true, .cells = {ranks(), 4}};
  save(format, records);
  replace(folder / "copy", text_of(path));
  EXPECT_REFUSED(
      haloark::load(exec(), MPI_COMM_WORLD, rank() == 0 ? path : folder / "copy", format, records),
      "disagree", "path");
  if (is_last_rank()) records.clear();
  EXPECT_REFUSED(load(format, records), "disagree", "number of records");
}

TEST_F(FormatRaw, SievingIsTurnedOffOnlyInTheReleasesThatLoseBytes) {
  using haloark::detail::has_unsafe_sieving;
  for (const std::string release : {"4.1.0", "4.1.6", "5.0.0rc9", "5.0.5"})
    EXPECT_TRUE(has_unsafe_sieving("Open MPI v" + release + ", package: Debian")) << release;
  for (const std::string release : {"4.0.7", "4.1.7", "4.1.10", "5.0.6", "6.0.0"})
    EXPECT_FALSE(has_unsafe_sieving("Open MPI v" + release + ", package: Debian")) << release;
  EXPECT_FALSE(has_unsafe_sieving("MPICH Version: 4.1.2"));
}

/// Open MPI's data sieving can put old bytes back between a rank's rows.
TEST_F(FormatRaw, FinelyInterleavedRowsNeverOverwriteEachOther) {
  const auto grid = sliced<2>({ranks(), 64}, 0);
  for (int round = 0; round < 200; ++round) {
    const NumberedField<double, 2> v(grid, grid.owned(), Layout::right, round);
    save(Raw{.collective = round % 4 != 0, .sync = false}, field("v", grid, v.array));
    ASSERT_TRUE(on_all_ranks(text_of(path) == file_of(grid, grid.cells(), round))) << round;
  }
}

}  // namespace
