#include <atomic>
#include <thread>

#include "haloark/checkpoint/background_saver.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using haloark::value;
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

TEST_F(Background, CopiesAllItsPiecesToPinnedMemoryWithOneFence) {
  haloark::BackgroundSaver saver(MPI_COMM_WORLD, {.piece_bytes = 100});
  Swarm swarm(100 * rank(), 100, scattered);
  const Costs costs = platform().measure([&] { saver.save(exec(), path, electrons(swarm)); });
  EXPECT_LE(costs.fences, 1);
  EXPECT_EQ(costs.pageable_copies, 0);
  saver.finish();
  Swarm loaded;
  load(electrons(loaded));
  EXPECT_EQ(loaded.numbers(), swarm.numbers());
}

TEST_F(Background, WorksWhereMpiAllowsOneThread) {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  if (level != MPI_THREAD_SINGLE) GTEST_SKIP() << "needs MPI_THREAD_SINGLE";
  haloark::BackgroundSaver saver(MPI_COMM_WORLD, {.piece_bytes = 100});
  Swarm swarm = uneven_swarm();
  saver.save(exec(), path, electrons(swarm));
  while (!saver.test()) continue;  // MPI is busy while the thread writes
  Swarm loaded;
  load(electrons(loaded));
  EXPECT_EQ(loaded.numbers(), swarm.numbers());
}

TEST_F(Background, DoesNotReplaceALaterSave) {
  haloark::BackgroundSaver saver(MPI_COMM_WORLD);
  saver.save(exec(), path, value("step", 1));
  save(value("step", 2));
  saver.finish();
  int step = 0;
  load(value("step", step));
  EXPECT_EQ(step, 2);
  EXPECT_EQ(folder.names(), Names{"state.hark"});
}

TEST_F(Background, RefusesRanksThatDoNotAllTest) {
  NEEDS_RANKS(2);
  haloark::BackgroundSaver saver(MPI_COMM_WORLD);
  saver.save(exec(), path, value("step", 1));
  EXPECT_REFUSED(rank() == 0 ? void(saver.test()) : saver.finish(), "to test or to finish");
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
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, path));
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
