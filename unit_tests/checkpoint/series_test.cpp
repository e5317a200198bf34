#include "haloark/checkpoint/series.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "support/file_shim.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using haloark::value;

class Series : public testing::TestWithParam<bool> {
 protected:
  haloark::Series series_keeping(std::int64_t keep) const {
    return {MPI_COMM_WORLD, folder / "", {.keep = keep, .background = GetParam()}};
  }

  static void save_steps(haloark::Series& series, std::initializer_list<std::int64_t> steps) {
    for (const std::int64_t step : steps) series.save(exec(), step, value("step", step));
    series.finish();
  }

  static void flip_a_data_bit(const Path& path) {
    std::string text = text_of(path);
    text[64] ^= 1;
    replace(path, text);
  }

  /// Its checkpoints hold the negatives of their steps.
  void save_an_earlier_run(std::initializer_list<std::int64_t> steps) const {
    for (const std::int64_t step : steps) {
      haloark::save(exec(), MPI_COMM_WORLD, series_keeping(0).path(step), value("step", -step));
    }
  }

  /// It is 0 if there is no such file. This rank alone reads it.
  std::int64_t step_in(const std::string& name) const {
    std::int64_t step = 0;
    if (std::filesystem::exists(folder / name))
      haloark::load(exec(), MPI_COMM_SELF, folder / name, value("step", step));
    return step;
  }

  /// But for the lock of a Series that has saved and still exists.
  Names names() const {
    Names all = folder.names();
    std::erase(all, ".step-lock");
    return all;
  }

  const Folder folder;
};

TEST_P(Series, KeepsTheNewestAndTouchesOnlyItsOwn) {
  Names strangers{"notes.txt",
                  "other-000001.hark",
                  "step-000001.hark.bak",
                  "step-000001.hark.partial-mine",
                  "step-0000001.hark",
                  "step-1.hark",
                  "step-x.hark.partial-0123abcd"};
  for (const std::string& name : strangers) replace(folder / name, "mine");
  replace(folder / "step-000004.hark.partial-0123abcd", "left by a kill");

  haloark::Series series = series_keeping(2);
  EXPECT_FALSE(series.latest());
  save_steps(series, {5, 999'999, 1'000'000});
  strangers.insert(strangers.end(), {"step-1000000.hark", "step-999999.hark"});
  std::ranges::sort(strangers);
  EXPECT_EQ(names(), strangers);
  EXPECT_EQ(series.latest().step, 1'000'000);
}

TEST_P(Series, LatestIsTheNewestThatVerifiesAndSaysWhatItSkipped) {
  haloark::Series series = series_keeping(0);
  save_steps(series, {1, 2, 3});
  replace(series.path(3), text_of(series.path(3)).substr(0, 70));
  flip_a_data_bit(series.path(2));

  testing::internal::CaptureStderr();
  const haloark::Latest latest = series.latest();
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(printed.find("step-000002.hark\" is damaged") != std::string::npos, rank() == 0);
  EXPECT_EQ(latest.path, folder / "step-000001.hark");
  ASSERT_EQ(latest.skipped.size(), 2);
  EXPECT_NE(latest.skipped[0].reason.find("step-000003.hark\" is cut short"), std::string::npos);
  EXPECT_NE(latest.skipped[1].reason.find("step-000002.hark\" is damaged"), std::string::npos);

  flip_a_data_bit(series.path(1));
  EXPECT_REFUSED(series.latest(), "no checkpoint in", "step-000001.hark", "step-000003.hark");
}

TEST_P(Series, ADamagedCheckpointNeverDisplacesAGoodOne) {
  haloark::Series first = series_keeping(0);
  save_steps(first, {10, 20, 25, 40});
  replace(first.path(25), std::string(100, '\0'));
  for (const int step : {20, 40}) flip_a_data_bit(first.path(step));

  haloark::Series again = series_keeping(2);
  EXPECT_EQ(again.latest().step, 10);
  save_steps(again, {30});
  EXPECT_EQ(names(), (Names{"step-000010.hark", "step-000030.hark", "superseded-1"}));
}

TEST_P(Series, ACheckpointThatCannotBeReadJustNowIsNotSkipped) {
  haloark::Series series = series_keeping(0);
  save_steps(series, {10, 20});
  for (const FileCall failing : {FileCall::open, FileCall::read}) {
    const FileFaults injection([&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      return Fate{call == failing && file.ends_with("20.hark") && is_last_rank() ? EACCES : 0};
    });
    EXPECT_REFUSED(series.latest(), "step-000020.hark", "Permission denied", "make it readable");
  }
  EXPECT_EQ(series.latest().step, 20);
}

TEST_P(Series, LatestWaitsForALease) {
  haloark::Series series = series_keeping(0);
  save_steps(series, {10, 20});
  const auto usual = std::signal(SIGIO, SIG_IGN);  // the kernel's notice to the holder
  const int file = rank() == 0 ? open(series.path(20).c_str(), O_RDONLY) : -1;
  const bool is_leased = on_all_ranks(rank() != 0 || fcntl(file, F_SETLEASE, F_WRLCK) == 0);
  // It gives way once a reader has asked, and that reader has had time to give up.
  std::thread owner([&] {
    if (rank() != 0) return;
    while (fcntl(file, F_GETLEASE) == F_WRLCK) std::this_thread::yield();
    fall_behind();
    close(file);
  });
  haloark::Latest latest;
  EXPECT_NO_THROW(latest = series.latest());
  owner.join();
  std::signal(SIGIO, usual);
  if (!is_leased) GTEST_SKIP() << "needs a file system with leases";
  EXPECT_EQ(latest.step, 20);
}

TEST_P(Series, LatestLooksAgainIfAnotherJobHasPrunedTheNewest) {
  haloark::Series series = series_keeping(0);
  save_steps(series, {10, 20});
  const FileFaults other_job([&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
    std::error_code ignored;
    if (call == FileCall::open && file.ends_with("20.hark"))
      std::filesystem::rename(file, series.path(30), ignored);
    return Fate{};
  });
  EXPECT_EQ(series.latest().step, 30);
}

TEST_P(Series, PrunesItsOwnFolderAfterTheWorkingFolderHasChanged) {
  haloark::Series other(MPI_COMM_WORLD, folder / "other/run");
  save_steps(other, {1});
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(folder / "");
  haloark::Series series(MPI_COMM_WORLD, "run", {.keep = 1, .background = GetParam()});
  for (const int step : {1, 2}) series.save(exec(), step, value("step", step));
  std::filesystem::current_path(folder / "other");
  series.finish();
  std::filesystem::current_path(before);
  EXPECT_TRUE(std::filesystem::exists(other.path(1)));
  EXPECT_FALSE(std::filesystem::exists(folder / "run/step-000001.hark"));
}

TEST_P(Series, StaysInItsFolderWhenTheWorkingFolderChanges) {
  haloark::Series other(MPI_COMM_WORLD, folder / "other/run");
  save_steps(other, {1});
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(folder / "");
  haloark::Series series(MPI_COMM_WORLD, "run", {.keep = 1, .background = GetParam()});
  EXPECT_EQ(series.path(2), "run/step-000002.hark");
  std::filesystem::current_path(folder / "other");
  save_steps(series, {2});
  std::filesystem::current_path(before);
  EXPECT_EQ(other.latest().step, 1);
  EXPECT_TRUE(std::filesystem::equivalent(series.latest().path, folder / "run/step-000002.hark"));
}

TEST_P(Series, TwoDoNotTakeTurnsInOneFolder) {
  haloark::Series first = series_keeping(0);
  save_steps(first, {1});
  {
    haloark::Series second = series_keeping(0);
    save_steps(second, {2});
    EXPECT_REFUSED(save_steps(first, {3}), "another Series", "its own folder or prefix");
  }
  save_steps(first, {3});
  EXPECT_EQ(names().size(), 3);
}

TEST_P(Series, AStepWithAFractionIsRefused) {
  haloark::Series series = series_keeping(0);
  EXPECT_REFUSED(series.save(exec(), 0.5, value("t", 1)), "whole number", "0.5");
  EXPECT_REFUSED(haloark::load(exec(), MPI_COMM_WORLD, series.latest().path, value("t", 1)),
                 "finds no checkpoint");
  series.save(exec(), 2.0, value("t", 1));
  EXPECT_EQ(series.latest().step, 2);
}

TEST_P(Series, PrunesOnlyOnceTheNewOneIsDurable) {
  haloark::Series series = series_keeping(1);
  save_steps(series, {1});
  {
    const FileFaults injection([](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      return Fate{call == FileCall::sync && std::filesystem::is_directory(file) ? EIO : 0};
    });
    EXPECT_REFUSED(save_steps(series, {2}), "step-000002.hark");
  }
  EXPECT_EQ(names(), Names{"step-000001.hark"});
  save_steps(series, {2});
  EXPECT_EQ(names(), Names{"step-000002.hark"});
}

TEST_P(Series, TheFirstSaveMovesAnEarlierRunsLaterCheckpointsAside) {
  save_an_earlier_run({400, 500});
  haloark::Series series = series_keeping(2);
  testing::internal::CaptureStderr();
  save_steps(series, {100, 200, 300, 300});
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(printed.find("superseded-1") != std::string::npos, rank() == 0);
  EXPECT_EQ(series_keeping(2).latest().step, 300);
  EXPECT_EQ(names(), (Names{"step-000200.hark", "step-000300.hark", "superseded-1"}));
  EXPECT_EQ(step_in("superseded-1/step-000400.hark"), -400);
  EXPECT_EQ(step_in("superseded-1/step-000500.hark"), -500);
}

TEST_P(Series, ARunThatHasRolledBackIsTheOneToResume) {
  haloark::Series series = series_keeping(0);
  save_steps(series, {100, 200, 300});
  series.save(exec(), 200, value("step", std::int64_t{-200}));
  EXPECT_EQ(series.latest().step, 200);
  EXPECT_EQ(step_in("step-000200.hark"), -200);
  EXPECT_EQ(step_in("superseded-1/step-000200.hark"), 200);
  EXPECT_EQ(step_in("superseded-1/step-000300.hark"), 300);
}

TEST_P(Series, TheFirstSaveKeepsWhatItReplacesWithOrWithoutHardLinks) {
  for (const int cause : {0, EPERM}) {
    save_an_earlier_run({1, 2});
    const FileFaults links([&](FileCall call, const std::string& /*path*/, std::size_t /*bytes*/) {
      return Fate{call == FileCall::link ? cause : 0};
    });
    haloark::Series series = series_keeping(0);
    save_steps(series, {2});
    EXPECT_EQ(step_in("step-000001.hark"), -1);
    EXPECT_EQ(step_in("step-000002.hark"), 2);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  EXPECT_EQ(step_in("superseded-1/step-000002.hark"), -2);
  EXPECT_EQ(step_in("superseded-2/step-000002.hark"), -2);
}

TEST_P(Series, TheFirstSaveLeavesAloneWhatALinkLeadsTo) {
  haloark::save(exec(), MPI_COMM_WORLD, folder / "archived", value("step", std::int64_t{-1}));
  haloark::Series series = series_keeping(0);
  if (rank() == 0) std::filesystem::create_symlink("archived", series.path(1));
  save_steps(series, {1});
  EXPECT_EQ(step_in("step-000001.hark"), 1);
  EXPECT_EQ(step_in("archived"), -1);
  EXPECT_EQ(step_in("superseded-1/step-000001.hark"), -1);
}

/// What a kill before a call would leave is what the folder holds then.
TEST_P(Series, AtEveryMomentOfTheFirstSaveOneRunHasItsNewestAndNothingIsLost) {
  save_an_earlier_run({1, 2, 3});
  std::vector<std::string> old;
  haloark::Series series = series_keeping(1);
  for (const int step : {1, 2, 3}) old.push_back(text_of(series.path(step)));
  std::atomic<int> moments = 0;
  const FileFaults watcher([&](FileCall call, const std::string& /*path*/, std::size_t /*bytes*/) {
    const bool changes_names =
        call == FileCall::link || call == FileCall::rename || call == FileCall::remove;
    if (rank() != 0 || !changes_names) return Fate{};
    ++moments;
    for (const int step : {1, 2, 3}) {
      const Path aside = folder / "superseded-1" / series.path(step).filename();
      EXPECT_TRUE(text_of(series.path(step)) == old[step - 1] || text_of(aside) == old[step - 1]);
    }
    const std::string first = text_of(series.path(1));
    EXPECT_TRUE(exists(series.path(3)) ||
                (!exists(series.path(2)) && !first.empty() && first != old[0]));
    return Fate{};
  });
  save_steps(series, {1});
  EXPECT_EQ(moments >= 4, rank() == 0);
  EXPECT_EQ(names(), (Names{"step-000001.hark", "superseded-1"}));
}

TEST_P(Series, AFirstSaveThatFailsLeavesTheEarlierRunToResume) {
  save_an_earlier_run({400});
  haloark::Series series = series_keeping(1);
  {
    const FileFaults full([](FileCall call, const std::string& /*path*/, std::size_t /*bytes*/) {
      return Fate{call == FileCall::write ? ENOSPC : 0};
    });
    EXPECT_REFUSED(save_steps(series, {100}), "No space left");
  }
  EXPECT_EQ(names(), Names{"step-000400.hark"});
  save_steps(series, {200});
  EXPECT_EQ(names(), (Names{"step-000200.hark", "superseded-1"}));
}

TEST_P(Series, ASecondJobIsRefusedUntilTheFirstHasEnded) {
  NEEDS_RANKS(2);
  auto job = std::make_unique<haloark::Series>(MPI_COMM_SELF, folder / "",
                                               haloark::SeriesOptions{.background = GetParam()});
  if (rank() == 0) {
    save_steps(*job, {1});
    job->save(exec(), 2, value("step", 2));
  }
  const Names before = folder.names();
  if (rank() != 0) {
    EXPECT_EQ(job->latest().step, GetParam() ? 1 : 2);
    EXPECT_REFUSED(save_steps(*job, {3}), "another job", "another folder or prefix");
  }
  EXPECT_EQ(folder.names(), before);
  if (rank() == 0) job.reset();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank() == 1) save_steps(*job, {3});
  job.reset();
  EXPECT_EQ(folder.names(), (Names{"step-000001.hark", "step-000002.hark", "step-000003.hark"}));
}

TEST_P(Series, WorksOnAFileSystemWithoutLocks) {
  for (const int cause : {ENOSYS, ENOLCK}) {
    const FileFaults no_locks(
        [&](FileCall call, const std::string& /*path*/, std::size_t /*bytes*/) {
          return Fate{call == FileCall::lock ? cause : 0};
        });
    haloark::Series series = series_keeping(1);
    save_steps(series, {series.latest().step + 1});
  }
  EXPECT_EQ(folder.names(), Names{"step-000002.hark"});
}

TEST_P(Series, AReadOnlyCheckpointIsNotPruned) {
  haloark::Series series = series_keeping(1);
  save_steps(series, {1});
  std::filesystem::permissions(series.path(1), std::filesystem::perms::owner_read);
  save_steps(series, {2, 3});
  EXPECT_EQ(names(), (Names{"step-000001.hark", "step-000003.hark"}));
}

TEST_P(Series, CreatesItsFolderOnlyToSave) {
  haloark::Series series(MPI_COMM_WORLD, folder / "a/b", {.background = GetParam(), .prefix = "s"});
  EXPECT_FALSE(series.latest());
  EXPECT_EQ(folder.names(), Names{});
  EXPECT_REFUSED(save_steps(series, {-1}), "negative");
  save_steps(series, {0});
  EXPECT_EQ(series.latest().path, folder / "a/b/s000000.hark");
  EXPECT_REFUSED(series_keeping(-1), "cannot keep -1");
}

INSTANTIATE_TEST_SUITE_P(ForegroundAndBackground, Series, testing::Bool());

}  // namespace
