// Every state that a power cut could leave during some saves.
#include "support/power_cut.hpp"

#include "haloark/checkpoint/series.hpp"
#include "haloark/io/detail/file.hpp"
#include "support/files.hpp"
#include "support/save_modes.hpp"

namespace {

using namespace support;

class PowerCut : public testing::TestWithParam<SaveMode> {
 protected:
  static constexpr int rows = 12;

  /// Save n, from 1, holds n in all rows.
  std::map<DiskState, std::int64_t> states_during(const std::vector<int>& steps) const {
    MPI_Barrier(MPI_COMM_WORLD);
    const FileLog log;
    haloark::Series series(
        MPI_COMM_WORLD, root / "run",
        {.keep = 1, .background = GetParam().background, .format = GetParam().format()});
    for (int number = 0; const int step : steps) {
      series.save(
          exec(), step,
          haloark::array("numbers", rows, array_of("numbers", std::vector(rows, ++number))));
      series.finish();
      FileLog::report(number);
    }
    return states_after_power_cuts(root / "", log.gather());
  }

  static std::int64_t resumed_from(const Path& folder) {
    const haloark::Latest latest = haloark::Series(MPI_COMM_SELF, folder).latest();
    if (!latest) return 0;
    EXPECT_TRUE(latest.skipped.empty());
    Array<int> numbers("numbers", {0});
    int count = 0;
    haloark::load(exec(), MPI_COMM_SELF, latest.path, haloark::array("numbers", count, numbers));
    EXPECT_EQ(numbers.first(count),
              std::vector(std::size_t{rows} * ranks(), numbers.values().at(0)));
    return numbers.values().at(0);
  }

  void expect_no_loss(const std::vector<int>& steps) const {
    const auto states = states_during(steps);
    EXPECT_GT(states.size(), 50);
    const Folder replays;
    const Path own = replays / std::to_string(rank());
    for (int i = 0; const auto& [state, reported] : states) {
      if (i++ % ranks() != rank()) continue;
      state.restore(own);
      std::string listing;
      for (const auto& [path, file] : state.files) listing += path + '\n';
      SCOPED_TRACE(listing);
      EXPECT_GE(resumed_from(own / "run"), reported);
      std::filesystem::remove_all(own);
      if (HasFailure()) break;
    }
  }

  const Folder root;
};

TEST_P(PowerCut, LeavesTheLastDurableSaveOrANewerWholeOne) { expect_no_loss({1, 2}); }

TEST_P(PowerCut, AlsoWhileAStepIsSavedAgain) { expect_no_loss({1, 1}); }

INSTANTIATE_TEST_SUITE_P(Replay, PowerCut, testing::ValuesIn(every_save_mode()));

/// The oracle itself, on a save that forgets one sync or the other.
TEST(Replay, FindsWhatAMissingSyncLoses) {
  using haloark::detail::File;
  for (const std::string skipped : {"none", "file", "folder"}) {
    const Folder root;
    const FileLog log;
    if (rank() == 0) {
      const File file(root / "new", File::Mode::create, "new");
      file.write(0, noise(3, 1));
      if (skipped != "file") file.sync();
      std::filesystem::rename(root / "new", root / "saved");
      if (skipped != "folder") File(root / "", File::Mode::folder, "root").sync_entries();
      FileLog::report(1);
    }
    bool loses = false;
    for (const auto& [state, reported] : states_after_power_cuts(root / "", log.gather()))
      loses |= reported == 1 &&
               (!state.files.contains("saved") || state.files.at("saved").bytes.empty());
    EXPECT_EQ(loses, skipped != "none");
  }
}

}  // namespace
