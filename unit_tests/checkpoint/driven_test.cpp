// Programs that the Python tests run, on the path in HALOARK_TEST_PATH.
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "haloark/checkpoint/reader.hpp"
#include "haloark/checkpoint/series.hpp"
#include "support/cells.hpp"
#include "support/file_shim.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using haloark::value;

Swarm swarm_at(std::int64_t step) { return {1000 * step + 10 * rank(), 10, scattered}; }

haloark::Checkpoint chosen_format() {
  return {.parts = has_mode("parts") ? 2 : 1, .compress = has_mode("compress")};
}

bool is_victim() {
  const std::string victim = setting("HALOARK_TEST_VICTIM");
  return victim == "all" || victim == std::to_string(rank());
}

/// Goes on from what an earlier run has left in a series, or with the mode "path" under one name.
class ResumedRun {
 public:
  ResumedRun() {
    const bool has_path = has_mode("path") && haloark::recover(MPI_COMM_WORLD, path_);
    const haloark::Latest latest = has_path ? haloark::Latest{path_, 0, {}} : series_.latest();
    if (!latest) return;
    Swarm swarm;
    haloark::load(exec(), MPI_COMM_WORLD, latest.path, value("step", step), electrons(swarm));
    EXPECT_TRUE(has_path || step == latest.step);
    EXPECT_TRUE(latest.skipped.empty());
    EXPECT_EQ(swarm.numbers(), swarm_at(step).numbers());
  }

  void start_save() {
    Swarm swarm = swarm_at(++step);
    const std::vector records{value("step", step), electrons(swarm)};
    if (!has_mode("path")) return series_.save(exec(), step, records);
    if (has_mode("background")) return saver_.save(exec(), path_, records);
    haloark::save(exec(), MPI_COMM_WORLD, path_, chosen_format(), records);
  }

  void save() {
    start_save();
    series_.finish();
    saver_.finish();
  }

  std::int64_t step = 0;

 private:
  Path folder_ = setting("HALOARK_TEST_PATH");
  Path path_ = folder_ / "state.hark";
  haloark::Series series_{
      MPI_COMM_WORLD,
      folder_,
      {.keep = 1, .background = has_mode("background"), .format = chosen_format()}};
  haloark::BackgroundSaver saver_{MPI_COMM_WORLD, chosen_format()};
};

/// It kills itself before one call of its save.
TEST(Driven, GoesOnFromTheLatest) {
  ResumedRun run;
  if (!on_all_ranks(!HasFailure())) return;
  std::atomic<int> calls_left = std::stoi(setting("HALOARK_TEST_CALLS"));
  const FileFaults killer([&, dies = is_victim()](FileCall /*call*/, const std::string& /*path*/,
                                                  std::size_t /*bytes*/) {
    if (dies && calls_left-- == 0) std::raise(SIGKILL);
    return Fate{};
  });
  run.save();
}

/// It dies once every rank's writer has synced a file.
TEST(Driven, DiesBeforeItsNextTest) {
  ResumedRun run;
  std::atomic<bool> has_written = false;
  const FileFaults watcher([&, caller = std::this_thread::get_id(), is_first = rank() == 0](
                               FileCall call, const std::string& file, std::size_t /*bytes*/) {
    // Rank 0's writer ends with the folders.
    const bool is_last = !is_first || std::filesystem::is_directory(file);
    if (call == FileCall::sync && std::this_thread::get_id() != caller && is_last)
      has_written = true;
    return Fate{};
  });
  run.start_save();
  while (!on_all_ranks(has_written)) std::this_thread::yield();
  std::raise(SIGKILL);
}

/// It lists the step that it resumes from, and then each that is durable, until it kills itself.
TEST(Driven, SavesUntilItIsKilled) {
  ResumedRun run;
  if (!on_all_ranks(!HasFailure())) return;
  std::ofstream steps(rank() == 0 ? setting("HALOARK_TEST_STEPS") : "/dev/null");
  steps << run.step << std::endl;  // NOLINT(performance-avoid-endl)
  MPI_Barrier(MPI_COMM_WORLD);
  if (is_victim()) {
    std::thread([delay = std::stoi(setting("HALOARK_TEST_MICROSECONDS"))] {
      std::this_thread::sleep_for(std::chrono::microseconds(delay));
      std::raise(SIGKILL);
    }).detach();
  }
  for (;; steps << run.step << std::endl) run.save();  // NOLINT(performance-avoid-endl)
}

TEST(Driven, AddsToASeries) {
  haloark::Series series(MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"),
                         {.keep = 2, .format = chosen_format()});
  const haloark::Latest latest = series.latest();
  std::int64_t step = 0;
  haloark::load(exec(), MPI_COMM_WORLD, latest.path, value("step", step));
  EXPECT_EQ(step, latest.step);
  series.save(exec(), step + 1, value("step", step + 1));
}

/// One record of each kind. format1.hark and format2.hark hold these, from 3 ranks.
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
  haloark::Checkpoint format = chosen_format();
  format.piece_bytes = 256;
  std::vector<haloark::Record> records = state.records();
  // Format 2 added all that this one has. Block i holds i.
  constexpr int blocks = 12;
  std::vector<haloark::Box<1>> boxes;
  std::vector<Array<float>> tensors;
  for (int i = rank(); i < blocks * ranks(); i += ranks()) {
    boxes.push_back({{8 * i}, {8 * i + 6}});
    tensors.push_back(Array<float>("f", {6, 2, 3}).assign(std::vector(36, static_cast<float>(i))));
  }
  using haloark::Axis;
  const auto level = haloark::Decomposition<1>::from_boxes(MPI_COMM_WORLD, {8 * blocks * ranks()},
                                                           haloark::bounded, boxes, {.gaps = true});
  records.push_back(
      haloark::field(
          "f", level,
          haloark::Field::per_block(tensors, {.axes = {Axis::x, Axis::component, Axis::component}}))
          .with_domain(haloark::Domain<1>{{0}, {72}})
          .with_time(0.5));
  haloark::save(exec(), MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"), format, records);
  haloark::verify(MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"));
}

TEST(Driven, SavesRecordsOfTwoTimes) {
  const auto line = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::bounded);
  const auto u = array_of<double>("u", {0.5});
  haloark::save(exec(), MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"),
                haloark::field("E", line, u).with_time(0.1),
                haloark::field("B", line, u).with_time(0.35),
                haloark::particles("e", 1, {{"position", u}})
                    .with_domain(haloark::Domain<1>{{0.25}, {1}}, 1e-6));
  haloark::verify(MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"));
}

/// For 3 ranks. The last block has the nodes at x = 8, which are those at x = 0.
TEST(Driven, SavesALevelOfNodes) {
  const std::vector<haloark::Box<2>> blocks{{{0, 0}, {2, 1}}, {{2, 1}, {4, 3}}, {{6, 2}, {8, 4}}};
  const std::vector<haloark::Box<2>> own(1, blocks.at(rank()));
  const auto level = haloark::Decomposition<2>::from_boxes(MPI_COMM_WORLD, {8, 4}, {true, false},
                                                           own, {.gaps = true});
  const haloark::Box<2> nodes{own[0].lo, own[0].hi + haloark::Index<2>::filled(1)};
  std::vector<std::int64_t> values;
  for (const auto& node : indices_in(nodes)) values.push_back(100 * (node[0] % 8) + node[1]);
  const Array<std::int64_t> u("u", extents_of(nodes));
  u.assign(values);
  haloark::Domain<2> domain{{-2, 0}, {2, 15}};
  domain.edges[1] = {0, 1, 3, 7, 15};
  haloark::save(
      exec(), MPI_COMM_WORLD, setting("HALOARK_TEST_PATH"),
      haloark::field("u", level, {u, {.centring = haloark::Centring::node()}}).with_domain(domain));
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
