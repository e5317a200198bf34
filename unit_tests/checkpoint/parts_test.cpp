// Checkpoints of several files, and what a rank touches of one.
#include "haloark/checkpoint/reader.hpp"
#include "haloark/checkpoint/series.hpp"
#include "support/cluster_shim.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"
#include "support/point_field.hpp"

namespace {

using namespace support;
using haloark::value;
namespace fs = std::filesystem;

/// Over TCP, MPICH takes each rank for a node.
int count_nodes() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int place = 0;
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);
  int leaders = place == 0 ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &leaders, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return leaders;
}

class Parts : public FileTest {
 protected:
  void save_in(const Path& to, int parts) {
    haloark::save(exec(), MPI_COMM_WORLD, to, haloark::Checkpoint{.parts = parts}, value("step", 1),
                  electrons(swarm));
  }

  /// 0 for one file.
  int parts() const {
    const auto files = fs::is_directory(path) ? std::distance(fs::directory_iterator(path), {}) : 1;
    MPI_Barrier(MPI_COMM_WORLD);
    return static_cast<int>(files - 1);
  }

  static void on_first_rank(const std::function<void()>& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank() == 0) work();
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void expect_refused(const std::string& part, const std::string& fault) const {
    Swarm loaded;
    EXPECT_REFUSED(load(electrons(loaded)), "state.hark", part, fault);
    EXPECT_REFUSED(haloark::verify(MPI_COMM_WORLD, path), "state.hark", part, fault);
  }

  Swarm swarm{10 * rank(), 10, scattered};
};

TEST_F(Parts, ReplaceEachOtherAndOneFileAndLoadOnAnyRanks) {
  for (const int wanted : {2, 1, 100, 3, 1}) {
    save_in(path, wanted);
    EXPECT_EQ(parts(), wanted > 1 && ranks() > 1 ? std::min(wanted, ranks()) : 0);
    EXPECT_EQ(folder.names(), Names{"state.hark"});
    haloark::verify(MPI_COMM_WORLD, path);
    Swarm loaded;
    if (const FirstRanks some((ranks() + 1) / 2); some)
      haloark::load(exec(), some.comm(), path, electrons(loaded));
    EXPECT_TRUE(loaded.is_complete(10 * ranks()));
  }
}

TEST_F(Parts, AreWrittenByDefaultOnMoreThanFourNodes) {
  const int nodes = count_nodes();
  save_in(path, haloark::Checkpoint::per_node);
  EXPECT_EQ(parts(), nodes > 1 ? nodes : 0);
  cluster_shim().has_a_node_a_rank = true;
  save_in(path, haloark::Checkpoint::automatic);
  EXPECT_EQ(parts(), ranks() > 4 ? ranks() : 0);
  save_in(path, haloark::Checkpoint::per_node);
  EXPECT_EQ(parts(), ranks() > 1 ? ranks() : 0);
  cluster_shim() = {};
}

TEST_F(Parts, CanBeCopiedAndMoved) {
  save_in(folder / "first", 2);
  on_first_rank([&] {
    fs::copy(folder / "first", folder / "second", fs::copy_options::recursive);
    fs::remove_all(folder / "first");
    fs::rename(folder / "second", path);
  });
  Swarm loaded;
  load(electrons(loaded));
  EXPECT_EQ(loaded.numbers(), swarm.numbers());
}

TEST_F(Parts, OneThatIsMissingForeignOrCutIsNamed) {
  NEEDS_RANKS(2);
  save_in(path, 2);
  save_in(folder / "other", 2);
  const Path second = path / "part-000002";
  const std::string good = text_of(second);
  replace(second, text_of(folder / "other/part-000002"));
  expect_refused("part-000002", "is foreign");
  replace(second, text_of(path / "part-000001"));
  expect_refused("part-000002", "the contents of part-000001");
  replace(second, good.substr(0, good.size() - 1));
  expect_refused("part-000002", "cut short");
  on_first_rank([&] { fs::remove(second); });
  expect_refused("part-000002", "is missing");
  EXPECT_REFUSED(haloark::verify(MPI_COMM_WORLD, path / "part-000001"), "name the folder");
  on_first_rank([&] { fs::remove(path / "index"); });
  expect_refused("index", "is missing");
}

TEST_F(Parts, AFailureLeavesTheOldOnesAndNothingElse) {
  save_in(path, 2);
  for (const FileCall failing :
       {FileCall::write, FileCall::sync, FileCall::close, FileCall::rename}) {
    {
      const FileFaults injection(
          [&](FileCall call, const std::string& file, std::size_t /*bytes*/) {
            const bool is_meant = failing == FileCall::rename ||
                                  (is_last_rank() && file.find(".partial-") != std::string::npos);
            return Fate{call == failing && is_meant ? EIO : 0};
          });
      EXPECT_REFUSED(save(haloark::Checkpoint{.parts = 2}, value("step", 2)), "Input/output error");
    }
    EXPECT_EQ(folder.names(), Names{"state.hark"});
    int step = 0;
    load(value("step", step));
    EXPECT_EQ(step, 1);
  }
}

TEST_F(Parts, AFolderWithOtherFilesIsNeitherReplacedNorPruned) {
  NEEDS_RANKS(2);
  haloark::Series series(MPI_COMM_WORLD, folder / "", {.keep = 1, .format = {.parts = 2}});
  series.save(exec(), 1, value("step", 1));
  replace(series.path(1) / "notes.txt", "the good run");
  EXPECT_REFUSED(save_in(series.path(1), 2), "notes.txt");
  for (const int step : {2, 3}) series.save(exec(), step, value("step", step));
  EXPECT_EQ(folder.names(), (Names{".step-lock", "step-000001.hark", "step-000003.hark"}));
}

TEST_F(Parts, NamesAloneMakeNoCheckpointAndNoPartIsOne) {
  NEEDS_RANKS(2);
  on_first_rank([&] { fs::create_directory(folder / "mine"); });
  replace(folder / "mine/index", "chapter one");
  EXPECT_REFUSED(save_in(folder / "mine", 1), "not a folder");
  save_in(path, 2);
  save_in(path / "", 2);
  for (const char* name : {"index", "part-000002"}) {
    EXPECT_REFUSED(save_in(path / name, 1), "part of another checkpoint");
    EXPECT_REFUSED(haloark::verify(MPI_COMM_WORLD, path / name), "name the folder");
  }
}

TEST_F(Parts, AnInterruptedCopyStopsNoSeries) {
  NEEDS_RANKS(2);
  const auto open = [&] {
    return haloark::Series(MPI_COMM_WORLD, folder / "", {.format = {.parts = 2}});
  };
  for (const int step : {1, 2}) open().save(exec(), step, value("step", step));
  haloark::Series series = open();
  on_first_rank([&] {
    fs::rename(series.path(2) / "index", series.path(2) / ".index.Ab12Cd");
    fs::create_directory(series.path(3));
  });
  EXPECT_EQ(series.latest().step, 1);
  for (const int step : {2, 3}) series.save(exec(), step, value("step", step));
  EXPECT_EQ(series.latest().step, 3);
  EXPECT_TRUE(fs::exists(folder / "superseded-1/step-000002.hark/.index.Ab12Cd"));
}

TEST_F(Parts, BadCountsAreRefused) {
  EXPECT_REFUSED(save_in(path, -2), "`parts`", "-2");
  if (ranks() > 1) {
    EXPECT_REFUSED(save_in(path, 1 + rank()), "disagree", "`parts`");
  }
}

/// No bound here grows with the number of ranks.
TEST_F(Parts, ARankOpensTwoFilesAndReadsItsOwnShareOfTheDirectory) {
  constexpr std::int64_t blocks = 16;
  std::vector<haloark::Box<1>> boxes;
  for (std::int64_t i = blocks * rank(); i < blocks * (rank() + 1); ++i)
    boxes.push_back({{i}, {i + 1}});
  const auto listed = haloark::Decomposition<1>::from_boxes(MPI_COMM_WORLD, {blocks * ranks()},
                                                            haloark::bounded, boxes);
  const auto uniform =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {8, 8, 8}, haloark::periodic);
  const auto number = [](int /*block*/, const haloark::Index<1>& point) { return point[0]; };
  const PointField<std::int64_t, 1> line(boxes, {}, number);
  const NumberedField<double, 3> cube(uniform, uniform.owned());
  const std::vector records{haloark::field("line", listed, haloark::Field(line)),
                            haloark::field("cube", uniform, cube.array), electrons(swarm)};
  const std::size_t own_bytes = 8 * (blocks + uniform.owned().size()) + swarm.count * 45;

  int opens = 0;
  std::size_t bytes_read = 0;
  const FileFaults counter([&](FileCall call, const std::string& /*path*/, std::size_t bytes) {
    opens += call == FileCall::open ? 1 : 0;
    bytes_read += call == FileCall::read ? bytes : 0;
    return Fate{};
  });
  save(haloark::Checkpoint{.parts = 8}, records);
  EXPECT_LE(std::exchange(opens, 0), rank() == 0 ? 12 : 1);
  line.assign([](auto... /*anywhere*/) { return sentinel; });
  load(records);
  EXPECT_TRUE(line.equals(number));
  EXPECT_LE(opens, 2);
  // On 64 ranks the directory has 210 kB.
  EXPECT_GT(bytes_read, own_bytes);
  EXPECT_LE(bytes_read - own_bytes, 10'000);
}

}  // namespace
