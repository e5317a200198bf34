// Programs that the Python tests run, on the path in HALOARK_TEST_PATH.
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "haloark/checkpoint/reader.hpp"
#include "haloark/checkpoint/series.hpp"
#include "support/cells.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using haloark::value;

Swarm swarm_at(std::int64_t step) { return {1000 * step + 10 * rank(), 10, scattered}; }

/// Checks the latest checkpoint, if any, and saves the next. It kills itself before one call.
TEST(Driven, GoesOnFromTheLatest) {
  haloark::Series series(MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"),
                         {.keep = 1, .background = has_mode("background")});
  std::int64_t step = 0;
  if (const haloark::Latest latest = series.latest()) {
    Swarm swarm;
    haloark::load(exec(), MPI_COMM_WORLD, latest.path, value("step", step), electrons(swarm));
    EXPECT_EQ(step, latest.step);
    EXPECT_TRUE(latest.skipped.empty());
    EXPECT_EQ(swarm.numbers(), swarm_at(step).numbers());
  }
  if (!on_all_ranks(!HasFailure())) return;

  const bool is_victim = rank() == std::stoi(setting("HALOARK_TEST_VICTIM"));
  std::atomic<int> calls_left = std::stoi(setting("HALOARK_TEST_CALLS"));
  const FileFaults killer(
      [&](FileCall /*call*/, const std::string& /*path*/, std::size_t /*bytes*/) {
        if (is_victim && calls_left-- == 0) std::raise(SIGKILL);
        return Fate{};
      });
  Swarm swarm = swarm_at(++step);
  series.save(exec(), step, value("step", step), electrons(swarm));
  series.finish();
}

/// One record of each kind. unit_tests/checkpoint/format1.hark holds these, from 3 ranks.
struct EveryKind {
  explicit EveryKind(int writer) : seed(7 * writer), swarm(10 * writer, 10 * writer, scattered) {
    own.serialize(exec(), array_of("own", counting<std::uint8_t>(8, writer)), writer);
  }

  std::vector<haloark::Record> records(std::optional<int> writer = {}) {
    return {value("step", step),
            value("title", title),
            value("times", times),
            haloark::rank_value("seed", seed, writer),
            haloark::rank_archive("state", own, writer),
            electrons(swarm, haloark::Portion::of_writer(writer.value_or(0))),
            haloark::field_with_walls("u", grid, 1, {u, {.centring = haloark::Centring::face(0)}})};
  }

  /// Point (x, y) holds 100 x + y.
  std::vector<float> points() const {
    std::vector<float> values;
    for (const auto& [at] : indices_in(held)) values.push_back(100.F * at[0] + (at[1] + 4) % 4);
    return values;
  }

  std::int64_t step = 12;
  std::string title = "Landau \"damping\"";
  std::vector<double> times{0.5, 1.5};
  int seed;
  Archive own;
  Swarm swarm;
  haloark::Decomposition<2> grid =
      haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {6, 4}, {false, true}, {ranks(), 1});
  haloark::Box<2> held = haloark::Halo<2>(exec(), grid, 1).ghosted(0, haloark::Centring::face(0));
  Array<float> u{"u", extents_of(held), rank() == 1 ? Layout::left : Layout::right};
};

TEST(Driven, SavesEveryKind) {
  EveryKind state(rank());
  state.u.assign(state.points());
  haloark::save(exec(), MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"),
                haloark::Checkpoint{.piece_bytes = 256}, state.records());
  haloark::verify(MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"));
}

TEST(Driven, LoadsEveryKind) {
  const haloark::Reader file(MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"));
  EXPECT_EQ(file.decomposition<2>("u").blocks.at(1).at(0), (haloark::Box<2>{{2, 0}, {4, 4}}));
  for (const int writer : {0, 1, 2}) {
    const EveryKind expected(writer);
    EveryKind state(5);
    state.step = 0;
    state.title.clear();
    state.times.clear();
    state.u.assign({});
    file.load(exec(), state.records(writer));
    EXPECT_EQ(std::tie(state.step, state.title, state.times, state.seed),
              std::tie(expected.step, expected.title, expected.times, expected.seed));
    EXPECT_EQ(contents(state.own), contents(expected.own));
    EXPECT_EQ(state.swarm.numbers(), expected.swarm.numbers());
    const std::vector<float> loaded = state.u.values();
    for (std::size_t i = 0; const auto& point : indices_in(state.held)) {
      const bool is_wall = point[0] < 0 || point[0] > 6;
      const bool is_held = state.grid.owned().lo[0] <= point[0] &&
                           point[0] <= state.grid.owned().hi[0] && point[1] >= 0 && point[1] < 4;
      EXPECT_EQ(loaded[i] == state.points()[i], is_wall || is_held);
      ++i;
    }
  }
}

}  // namespace
