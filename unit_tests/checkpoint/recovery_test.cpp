// Background saves that were never given their names.
#include "haloark/checkpoint/series.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"
#include "support/save_modes.hpp"

namespace {

using namespace support;
using haloark::value;

class Recovery : public FileTest, public testing::WithParamInterface<SaveMode> {
 protected:
  haloark::Series series(std::int64_t keep = 0) const {
    return {MPI_COMM_WORLD,
            folder / "",
            {.keep = keep, .background = true, .format = GetParam().format()}};
  }

  /// The saver ends by an exception. With `fails`, the last rank cannot write.
  template <class Saver, class Where>
  static void save_and_throw(Saver saver, const Where& where, int step, bool fails = false) {
    const FileFaults injection(
        [&](FileCall call, const std::string& /*path*/, std::size_t /*bytes*/) {
          return Fate{fails && is_last_rank() && call == FileCall::write ? ENOSPC : 0};
        });
    const auto run = [&] {
      Saver own = std::move(saver);
      Swarm swarm(100 * step + 10 * rank(), 10, scattered);
      own.save(exec(), where, value("step", step), electrons(swarm));
      throw haloark::Error("the solver has diverged");
    };
    EXPECT_REFUSED(run(), "diverged");
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void save_to_path_and_throw(int step, bool fails = false) const {
    save_and_throw(haloark::BackgroundSaver(MPI_COMM_WORLD, GetParam().format()), path, step,
                   fails);
  }

  static int step_in(const Path& file) {
    int step = 0;
    Swarm swarm;
    haloark::load(exec(), MPI_COMM_WORLD, file, value("step", step), electrons(swarm));
    EXPECT_EQ(swarm.numbers(), counting<std::int64_t>(10, 100 * step + 10 * rank()));
    return step;
  }
};

TEST_P(Recovery, TheLatestIsAWholeSaveThatNoTestFollowed) {
  for (const int step : {1, 2}) {
    save_and_throw(series(), step, step);
    const haloark::Latest latest = series().latest();
    EXPECT_EQ(latest.step, step);
    EXPECT_EQ(latest.path, series().path(step));
    EXPECT_EQ(step_in(latest.path), step);
  }
  EXPECT_EQ(folder.names(), (Names{"step-000001.hark", "step-000002.hark"}));
}

TEST_P(Recovery, OneThatARankDidNotFinishIsNeverTaken) {
  save_and_throw(series(), 1, 1);
  save_and_throw(series(), 2, 2, true);
  EXPECT_EQ(step_in(series().latest().path), 1);
  series().save(exec(), 3, value("step", 3));
  EXPECT_EQ(folder.names(), (Names{"step-000001.hark", "step-000003.hark"}));
}

TEST_P(Recovery, JobsThatEachEndInTheirOnlySaveStillPrune) {
  for (int step = 1; step <= 5; ++step) save_and_throw(series(1), step, step);
  EXPECT_EQ(folder.names().size(), 2);
  EXPECT_EQ(step_in(series().latest().path), 5);
}

TEST_P(Recovery, ARunThatWentBackIsTheOneThatResumes) {
  for (const int step : {4, 9}) series().save(exec(), step, value("step", step));
  save_and_throw(series(), 4, 4);
  EXPECT_EQ(step_in(series().latest().path), 4);
  EXPECT_EQ(folder.names(), (Names{"step-000004.hark", "superseded-1", "superseded-2"}));
}

TEST_P(Recovery, ASaveThatIsUnderWayIsLeftToItsJob) {
  haloark::BackgroundSaver saver(MPI_COMM_WORLD, GetParam().format());
  saver.save(exec(), path, value("step", 1));
  EXPECT_FALSE(haloark::recover(MPI_COMM_WORLD, path));
  saver.finish();
  EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, path));
}

TEST_P(Recovery, APlainPathIsRecoveredWhenAsked) {
  EXPECT_FALSE(haloark::recover(MPI_COMM_WORLD, path));
  save_to_path_and_throw(1);
  EXPECT_REFUSED(step_in(path), "`recover` it");
  for (const auto& [step, fails, expected] :
       {std::tuple(2, true, 1), {3, false, 3}, {4, true, 3}}) {
    save_to_path_and_throw(step, fails);
    EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, path));
    EXPECT_EQ(step_in(path), expected);
  }
  save(value("step", 5));
  EXPECT_EQ(folder.names(), Names{"state.hark"});
}

TEST_P(Recovery, SavesThatAreNeverNamedDoNotPileUpAtAPlainPath) {
  for (int step = 1; step <= 6; ++step) {
    save_to_path_and_throw(step, /*fails=*/step > 3);
    EXPECT_LE(folder.names().size(), 2);
  }
  EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, path));
  EXPECT_EQ(step_in(path), 3);
}

TEST_P(Recovery, NeverReplacesALaterSave) {
  const auto run = [&] {
    haloark::BackgroundSaver saver(MPI_COMM_WORLD, GetParam().format());
    saver.save(exec(), path, value("step", 1));
    save(value("step", 2));
    throw haloark::Error("the solver has diverged");
  };
  EXPECT_REFUSED(run(), "diverged");
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, path));
  int step = 0;
  load(value("step", step));
  EXPECT_EQ(step, 2);
}

TEST_P(Recovery, GoesByNoFilesTime) {
  const auto copy = [](const Path& from, const Path& to) {
    using std::filesystem::copy_options;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank() == 0)
      std::filesystem::copy(from, to, copy_options::recursive | copy_options::skip_existing);
    MPI_Barrier(MPI_COMM_WORLD);
  };
  const auto save_step = [&](int step) {
    Swarm swarm(100 * step + 10 * rank(), 10, scattered);
    save(electrons(swarm));
  };
  const Folder first;
  const Folder second;
  save_step(0);
  save_to_path_and_throw(1);
  copy(folder / "", first / "");
  save_step(9);
  copy(first / "", folder / "");
  const std::string newer = text_of(path);
  EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, path));
  EXPECT_TRUE(text_of(path) == newer);

  save_to_path_and_throw(2);
  save_to_path_and_throw(3);
  Names names = folder.names();
  std::ranges::reverse(names);
  for (const std::string& name : names) copy(folder / name, second / name);
  EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, second / "state.hark/"));
  EXPECT_EQ(step_in(second / "state.hark"), 3);
}

std::vector<SaveMode> background_modes() {
  std::vector<SaveMode> modes = every_save_mode();
  std::erase_if(modes, [](const SaveMode& mode) { return !mode.background; });
  return modes;
}

INSTANTIATE_TEST_SUITE_P(Modes, Recovery, testing::ValuesIn(background_modes()));

}  // namespace
