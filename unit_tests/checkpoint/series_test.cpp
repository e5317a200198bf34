#include "haloark/checkpoint/series.hpp"

#include <atomic>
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
  EXPECT_EQ(folder.names(), strangers);
  EXPECT_EQ(series.latest().step, 1'000'000);
}

TEST_P(Series, LatestIsTheNewestThatVerifiesAndSaysWhatItSkipped) {
  haloark::Series series = series_keeping(0);
  save_steps(series, {1, 2, 3});
  replace(series.path(3), text_of(series.path(3)).substr(0, 70));
  flip_a_data_bit(series.path(2));

  const haloark::Latest latest = series.latest();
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
  EXPECT_EQ(folder.names(), (Names{"step-000010.hark", "step-000030.hark", "step-000040.hark"}));
}

TEST_P(Series, ACheckpointThatCannotBeReadJustNowIsKept) {
  haloark::Series series = series_keeping(3);
  save_steps(series, {10, 20});
  {
    const FileFaults injection([](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      return Fate{call == FileCall::read && file.ends_with("20.hark") ? EIO : 0};
    });
    EXPECT_EQ(series.latest().skipped.at(0).step, 20);
  }
  save_steps(series, {30});
  EXPECT_EQ(folder.names().size(), 3);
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

TEST_P(Series, PrunesOnlyOnceTheNewOneIsDurable) {
  haloark::Series series = series_keeping(1);
  save_steps(series, {1});
  {
    const FileFaults injection([](FileCall call, const std::string& file, std::size_t /*bytes*/) {
      return Fate{call == FileCall::sync && std::filesystem::is_directory(file) ? EIO : 0};
    });
    EXPECT_REFUSED(save_steps(series, {2}), "step-000002.hark");
  }
  EXPECT_EQ(folder.names(), Names{"step-000001.hark"});
  save_steps(series, {2});
  EXPECT_EQ(folder.names(), Names{"step-000002.hark"});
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

using Background = FileTest;

TEST_F(Background, ReturnsBeforeAnythingIsWrittenAndTheViewsMayChange) {
  std::atomic<bool> may_write = false;
  const FileFaults gate([&](FileCall call, const std::string& /*path*/, std::size_t /*bytes*/) {
    if (call == FileCall::write) may_write.wait(false);
    return Fate{};
  });
  haloark::BackgroundSaver saver(MPI_COMM_WORLD, {.piece_bytes = 100});
  Swarm swarm = uneven_swarm();
  int step = 4;
  saver.save(exec(), path, value("step", step), electrons(swarm));
  swarm.id.assign({});
  step = 5;
  EXPECT_FALSE(saver.test());
  EXPECT_FALSE(std::filesystem::exists(path));

  MPI_Barrier(MPI_COMM_WORLD);
  may_write = true;
  may_write.notify_all();
  while (!saver.test()) std::this_thread::yield();
  load(value("step", step), electrons(swarm));
  EXPECT_EQ(step, 4);
  EXPECT_EQ(swarm.numbers(), uneven_swarm().numbers());
}

TEST_F(Background, ARankThatThrowsWaitsForNobody) {
  const auto fail_in_turn = [&] {
    haloark::BackgroundSaver saver(MPI_COMM_WORLD);
    saver.save(exec(), path, value("step", 1));
    if (rank() > 0) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    throw haloark::Error("of this rank alone");
  };
  EXPECT_REFUSED(fail_in_turn(), "alone");
  for (int other = 1; other < ranks() && rank() == 0; ++other) {
    MPI_Send(nullptr, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
  }
  EXPECT_EQ(folder.names(), Names{});
}

TEST_F(Background, WritesTheSameBytesAndFinishesInItsDestructor) {
  Swarm swarm = uneven_swarm();
  save(electrons(swarm));
  {
    haloark::BackgroundSaver saver(MPI_COMM_WORLD);
    saver.save(exec(), folder / "small", value("step", 1));
    saver.save(exec(), folder / "copy", electrons(swarm));
  }
  EXPECT_EQ(folder.names(), (Names{"copy", "small", "state.hark"}));
  EXPECT_TRUE(text_of(folder / "copy") == text_of(path));
}

}  // namespace
