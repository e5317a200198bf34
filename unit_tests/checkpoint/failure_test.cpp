// Files that are damaged, and file systems that fail.
#include <sys/resource.h>

#include <csignal>

#include "haloark/checkpoint/background_saver.hpp"
#include "support/cells.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using haloark::value;
using CorruptFile = FileTest;

TEST_F(CorruptFile, NoticesAFlippedBitAnywhere) {
  auto ids = array_of("ids", counting<int>(5));
  int count = 5;
  int step = 3;
  const std::vector records{value("step", step), haloark::particles("p", count, {{"id", ids}})};
  save(records);
  const std::string good = text_of(path);
  for (std::size_t byte = 0; byte < good.size(); byte += 1 + good.size() / 50) {
    std::string bad = good;
    bad[byte] ^= 4;
    replace(path, bad);
    EXPECT_REFUSED(load(records), "state.hark") << "byte " << byte;
  }
}

TEST_F(CorruptFile, RefusesAMissingCutOrForeignFile) {
  int step = 0;
  EXPECT_REFUSED(load(value("step", step)), "state.hark", "No such file");
  save(value("step", 1));
  const std::string good = text_of(path);
  replace(path, good.substr(0, good.size() - 1));
  EXPECT_REFUSED(load(value("step", step)), "state.hark", "cut short");
  replace(path, "step,time\n");
  EXPECT_REFUSED(load(value("step", step)), "not a haloark checkpoint");
}

class Failure : public FileTest {
 protected:
  Failure() {
    save(value("step", 1));
    old = text_of(path);
  }

  void expect_only_the_old_file() const {
    EXPECT_EQ(folder.names(), Names{"state.hark"});
    EXPECT_TRUE(text_of(path) == old);
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void expect_the_new_file() const {
    Swarm loaded;
    load(electrons(loaded));
    EXPECT_EQ(loaded.numbers(), counting<std::int64_t>(100, 100 * rank()));
    EXPECT_EQ(folder.names(), Names{"state.hark"});
  }

  std::string old;
  Swarm swarm{100 * rank(), 100, scattered};
};

struct Fault {
  FileCall call;
  Fate fate;
  bool on_the_folder;
  const char* cause;

  bool is_first_ranks() const { return call == FileCall::rename || on_the_folder; }

  /// It strikes once, on one rank.
  FileFaults::Decide injected() const {
    return [*this, armed = rank() == (is_first_ranks() ? 0 : ranks() - 1)](
               FileCall made, const std::string& file, std::size_t /*bytes*/) mutable {
      // The old file is only read.
      const bool meant = made == call && (call != FileCall::close || !file.ends_with(".hark")) &&
                         std::filesystem::is_directory(file) == on_the_folder;
      return meant && std::exchange(armed, false) ? fate : Fate{};
    };
  }
};

const Fault faults[]{{FileCall::write, {ENOSPC}, false, "No space left"},
                     {FileCall::write, {.most_bytes = 0}, false, "nothing is taken"},
                     {FileCall::sync, {EIO}, false, "Input/output error"},
                     {FileCall::sync, {EINVAL}, false, "Invalid argument"},
                     {FileCall::close, {EDQUOT}, false, "quota"},
                     {FileCall::rename, {ENOSPC}, false, "No space left"},
                     {FileCall::sync, {EIO}, true, "Input/output error"}};

TEST_F(Failure, OnOneRankAtAnyStageIsAnErrorOnAllAndARetryWorks) {
  for (const Fault& fault : faults) {
    {
      const FileFaults injection(fault.injected());
      EXPECT_REFUSED(save(electrons(swarm)), "state.hark", fault.cause);
    }
    expect_only_the_old_file();
  }
  save(electrons(swarm));
  expect_the_new_file();
}

TEST_F(Failure, LeavesNoFileWhereThereWasNone) {
  for (const Fault& fault : faults) {
    const FileFaults injection(fault.injected());
    EXPECT_REFUSED(haloark::save(exec(), MPI_COMM_WORLD, folder / "new", electrons(swarm)),
                   fault.cause);
    expect_only_the_old_file();
  }
}

TEST_F(Failure, InTheBackgroundSurfacesAtTheNextWaitOrSave) {
  haloark::BackgroundSaver saver(MPI_COMM_WORLD);
  for (bool waits = true; const Fault& fault : faults) {
    {
      const FileFaults injection(fault.injected());
      saver.save(exec(), path, electrons(swarm));
      EXPECT_REFUSED(waits ? saver.finish() : saver.save(exec(), folder / "next", value("step", 3)),
                     "state.hark", fault.cause);
    }
    waits = !waits;
    EXPECT_TRUE(saver.test());
    expect_only_the_old_file();
  }
  saver.save(exec(), path, electrons(swarm));
  saver.finish();
  expect_the_new_file();
}

TEST_F(Failure, FromTheKernelItselfIsReportedToo) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{is_last_rank() ? 2048 : usual.rlim_cur, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto refused =
      is_refused([&] { save(electrons(swarm)); }, {"state.hark", "File too large"});
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(refused);
  expect_only_the_old_file();
}

TEST_F(Failure, ShortAndInterruptedCallsAreCarriedOn) {
  const FileFaults stutter(
      [calls = 0](FileCall /*call*/, const std::string& /*path*/, std::size_t bytes) mutable {
        return Fate{bytes > 0 && ++calls % 3 == 0 ? EINTR : 0, 61};
      });
  save(electrons(swarm));
  expect_the_new_file();
}

TEST_F(Failure, ToReadOnOneRankChangesNoValueOrCount) {
  save(value("step", 2), electrons(swarm));
  const FileFaults injection([](FileCall call, const std::string& /*path*/, std::size_t bytes) {
    return Fate{call == FileCall::read && bytes == 800 && is_last_rank() ? EIO : 0};
  });
  int step = 0;
  Swarm loaded;
  EXPECT_REFUSED(load(value("step", step), electrons(loaded)), "state.hark", "Input/output error");
  EXPECT_EQ(step, 0);
  EXPECT_EQ(loaded.count, 0);
}

using Rewriting = FileTest;

TEST_F(Rewriting, AShorterFileLeavesNoOldTail) {
  const haloark::Record small = value("list", counting<std::int64_t>(128));
  save(haloark::Checkpoint{.hints = {{"striping_factor", "4"}}}, small);
  const std::string fresh = text_of(path);
  save(value("list", counting<std::int64_t>(128 << 10)));
  save(small);
  EXPECT_TRUE(text_of(path) == fresh);
  EXPECT_EQ(folder.names(), Names{"state.hark"});
}

TEST_F(Rewriting, FinelyInterleavedRowsNeverOverwriteEachOther) {
  const auto grid = haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {50, 3 * ranks()},
                                                       haloark::bounded, {1, ranks()});
  for (int round = 0; round < 10; ++round) {
    const NumberedField<int, 2> rows(grid, grid.owned(), Layout::right, round);
    save(haloark::Checkpoint{.piece_bytes = 12}, haloark::field("rows", grid, rows.array));
    const NumberedField<int, 2> all(grid, {{}, grid.cells()}, Layout::right, round);
    load(haloark::field("rows", haloark::Box<2>{{}, grid.cells()}, all.array));
    ASSERT_TRUE(on_all_ranks(all.is_filled()));
  }
}

}  // namespace
