#include "haloark/checkpoint/checkpoint.hpp"

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <iterator>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::field;
using haloark::value;
using Path = std::filesystem::path;

haloark::Record electrons(Swarm& swarm) {
  return haloark::particles(
      "electrons", swarm.count,
      {{"x", swarm.x}, {"id", swarm.id}, {"flag", swarm.flag}, {"moments", swarm.moments}});
}

haloark::Box<3> with_ghosts(const haloark::Decomposition<3>& grid, std::int64_t width) {
  const auto widths = haloark::Index<3>::filled(width);
  return {grid.owned().lo - widths, grid.owned().hi + widths};
}

/// Rank r has 30 r particles, so rank 0 has none.
std::int64_t particles_before(std::int64_t rank) { return 15 * rank * (rank - 1); }

void save_sample(MPI_Comm comm, const Path& path) {
  const auto grid = uneven_grid(comm);
  const NumberedField<float, 3> rho(grid, with_ghosts(grid, 1),
                                    rank() % 2 == 0 ? Layout::left : Layout::right);
  Swarm swarm(particles_before(rank()), 30 * rank(), scattered);
  haloark::save(exec(), comm, path, value("step", 7), field("rho", grid, rho.array),
                electrons(swarm));
}

std::string text_of(const Path& path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// Collective.
void replace(const Path& path, const std::string& text) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank() == 0) std::ofstream(path, std::ios::binary) << text;
  MPI_Barrier(MPI_COMM_WORLD);
}

class Checkpoint : public testing::Test {
 protected:
  template <class... Records>
  void save(const Records&... records) const {
    haloark::save(exec(), MPI_COMM_WORLD, path, records...);
  }
  template <class... Records>
  void load(const Records&... records) const {
    haloark::load(exec(), MPI_COMM_WORLD, path, records...);
  }

  const Folder folder;
  const Path path = folder / "state.hark";
};

TEST_F(Checkpoint, LoadsOnAnyNumberOfRanksIntoAnyLayout) {
  for (const int writers : {1, (ranks() + 1) / 2, ranks()}) {
    if (const FirstRanks first(writers); first) save_sample(first.comm(), path);
    for (const int readers : {1, std::max(ranks() - 1, 1), ranks()}) {
      const FirstRanks first(readers);
      Swarm swarm;
      if (first) {
        const auto grid = uneven_grid(first.comm());
        const NumberedField<float, 3> rho(grid, with_ghosts(grid, 2), Layout::strided);
        rho.array.assign(std::vector<float>(rho.filled.size(), sentinel));
        int step = 0;
        haloark::load(exec(), first.comm(), path, electrons(swarm), field("rho", grid, rho.array),
                      value("step", step));
        EXPECT_TRUE(platform().is_idle());
        EXPECT_EQ(step, 7);
        EXPECT_EQ(rho.array.values(), rho.unfilled);
      }
      EXPECT_TRUE(swarm.is_complete(particles_before(writers)));
    }
  }
}

TEST_F(Checkpoint, ParticlesComeBackInPlaceOnAsManyRanks) {
  save_sample(MPI_COMM_WORLD, path);
  Swarm swarm;
  load(electrons(swarm));
  const Swarm expected(particles_before(rank()), 30 * rank(), scattered);
  EXPECT_EQ(swarm.numbers(), expected.numbers());
  EXPECT_EQ(swarm.x.bytes(), expected.x.bytes());
}

TEST_F(Checkpoint, ARecordMayNeedSeveralPieces) {
  const std::int64_t size = rank() == 0 ? 600'001 : 3;
  const auto saved = array_of("saved", counting(size, 0.5 + rank()));
  save(haloark::particles("many", size, {{"weight", saved}}));
  Array<double> loaded("loaded", {0});
  std::int64_t count = 0;
  load(haloark::particles("many", count, {{"weight", loaded}}));
  EXPECT_EQ(count, size);
  EXPECT_TRUE(loaded.bytes() == saved.bytes());
}

TEST_F(Checkpoint, KeepsValuesOfEveryKind) {
  const std::string odd_name = "a \"quoted\"\n\\ näme";
  const std::string text("text with \0 and \xff", 17);
  save(value(odd_name, text), value("list", std::vector{1.5F, 2.5F}),
       value("none", std::vector<int>{}), value("vector", Vec3{1, 2, 3}),
       value("literal", "words"));
  std::string loaded_text;
  std::string literal;
  std::vector<float> list;
  std::vector<int> none{1};
  Vec3 vector{};
  load(value(odd_name, loaded_text), value("list", list), value("none", none),
       value("vector", vector), value("literal", literal));
  EXPECT_EQ(loaded_text, text);
  EXPECT_EQ(literal, "words");
  EXPECT_EQ(list, (std::vector{1.5F, 2.5F}));
  EXPECT_TRUE(none.empty());
  EXPECT_EQ(vector, (Vec3{1, 2, 3}));
}

TEST_F(Checkpoint, SaysWhatItHasWhenAskedForSomethingElse) {
  save_sample(MPI_COMM_WORLD, path);
  double step = -1;
  EXPECT_REFUSED(load(value("time", step)), "no record \"time\"", "\"rho\"");
  EXPECT_REFUSED(load(value("step", step)), "int32", "float64");
  const auto other =
      haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {8, 8, 8}, haloark::periodic);
  const Array<float> rho("rho", extents_of(other.owned()));
  EXPECT_REFUSED(load(field("rho", other, rho)), "11 x 7 x 5", "8 x 8 x 8");
  EXPECT_EQ(step, -1);
}

TEST_F(Checkpoint, NoticesAFlippedBitAnywhere) {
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

TEST_F(Checkpoint, RefusesAMissingCutOrForeignFile) {
  int step = 0;
  EXPECT_REFUSED(load(value("step", step)), "state.hark", "No such file");
  save(value("step", 1));
  const std::string good = text_of(path);
  replace(path, good.substr(0, good.size() - 1));
  EXPECT_REFUSED(load(value("step", step)), "state.hark", "cut short");
  replace(path, "step,time\n");
  EXPECT_REFUSED(load(value("step", step)), "not a haloark checkpoint");
}

TEST_F(Checkpoint, AFailedWriteOnOneRankLeavesTheOldFileAndNothingElse) {
  save(value("step", 1));
  const std::string old = text_of(path);
  const auto big = array_of("big", counting<double>(1000));
  const auto record = haloark::particles("big", 1000, {{"x", big}});

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{is_last_rank() ? 4096 : usual.rlim_cur, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto refused = is_refused([&] { save(record); }, {"state.hark", "File too large"});
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_TRUE(refused);
  EXPECT_EQ(text_of(path), old);
  EXPECT_EQ(folder.names(), std::vector<std::string>{"state.hark"});
  save(record);
  EXPECT_GT(text_of(path).size(), 8000 * ranks());
}

TEST_F(Checkpoint, RefusesBadRecordsOnEveryRank) {
  EXPECT_REFUSED(save(value("a", 1), value("a", 2)), "two records", "\"a\"");
  EXPECT_REFUSED(save(value("", 1)), "name");
  EXPECT_REFUSED(haloark::save(exec(), MPI_COMM_WORLD, folder / "none/a.hark", value("a", 1)),
                 "none/a.hark");
  const Array<int> ids("ids", {2});
  EXPECT_REFUSED(save(haloark::particles("p", is_last_rank() ? 3 : 2, {{"id", ids}})),
                 "3 particles");
  if (ranks() > 1) {
    EXPECT_REFUSED(save(value("rank", rank())), "\"rank\"", "same on all");
    EXPECT_REFUSED(save(value(rank() == 0 ? "a" : "b", 1)), "disagree");
  }
  EXPECT_TRUE(folder.names().empty());
}

}  // namespace
