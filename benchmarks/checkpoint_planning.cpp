// One rank's work on a checkpoint's directory among many writers, without MPI. Each has 16^3 cells
// of a field, and the later ones have more particles.
#include <unistd.h>

#include <string>

#include <haloark/checkpoint/checkpoint.hpp>
#include <haloark/checkpoint/detail/catalogue_json.hpp>
#include <haloark/checkpoint/detail/format2_reader.hpp>
#include <haloark/checkpoint/detail/part_files.hpp>
#include <haloark/checkpoint/detail/save_plan.hpp>
#include <haloark/core/detail/checksum.hpp>
#include <haloark/plan/detail/uniform_partition.hpp>

#include "cases.hpp"

namespace bench {
namespace {

using namespace haloark::detail;

/// What one writer would save. It has no data, since no piece is written.
class Writers final : public DataProvider {
 public:
  enum Record : std::uint8_t { field, ids };

  explicit Writers(const Index3& rank_grid) {
    const Grid grid{3, 16 * rank_grid, {true, true, true}};
    catalogue.writers = static_cast<int>(Box3{{}, rank_grid}.size());
    catalogue.grids = {
        StoredGrid::of(std::make_shared<UniformPartition>(grid, catalogue.writers, rank_grid))};
    catalogue.entries = {{.name = "rho",
                          .kind = haloark::RecordKind::field,
                          .element = element_type<double>(),
                          .shape = {grid.cells.begin(), grid.cells.end()},
                          .grid = 0},
                         {.name = "ids",
                          .kind = haloark::RecordKind::array,
                          .element = element_type<std::int64_t>(),
                          .shape = {ids_before(catalogue.writers)}}};
  }

  std::int64_t ids_before(std::int64_t writer) const {
    return 1000 * writer + 1000 * writer * writer / catalogue.writers;
  }
  Box3 cells_of(int writer) const { return catalogue.grids[0].hull_of(writer); }
  Box3 ids_of(int writer) const {
    return range_box(ids_before(writer), ids_before(writer + 1) - ids_before(writer));
  }

  SavePlan plan(int writer) {
    parts = {{{writer, {cells_of(writer)}}}, {{writer, {ids_of(writer)}}}};
    return {*this, writer, writer + 1, haloark::Checkpoint{}.piece_bytes};
  }

  std::span<const std::byte> fetch(std::size_t /*record*/, const Tile& /*tile*/,
                                   std::int64_t /*component*/, std::byte* /*into*/) override {
    return {};
  }
};

/// The file is sparse. It has every row, and the tables that the middle rank needs.
class DirectoryWork : public Workload {
 public:
  DirectoryWork(const Index3& rank_grid, const std::filesystem::path& folder)
      : writers_(rank_grid),
        middle_(writers_.catalogue.writers / 2 +
                static_cast<int>(rank_grid[2] * rank_grid[1] / 2 + rank_grid[2] / 2)),
        path_(folder / ("haloark-bench-" + std::to_string(getpid()) + ".hark")),
        file_(path_, File::Mode::create, path_) {}
  DirectoryWork(const DirectoryWork&) = delete;
  DirectoryWork& operator=(const DirectoryWork&) = delete;
  ~DirectoryWork() override {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  void reset() override { found_ = 0; }

 protected:
  static constexpr std::uint64_t room_a_writer = 1U << 16U;

  /// As CheckpointWriter does, but for its sums over the ranks.
  void save_directory(int writer, const IndexLayout& layout, std::vector<std::byte>& rows,
                      bool writes_table) {
    SavePlan plan = writers_.plan(writer);
    assign_lists(writers_.catalogue, plan.count_hashes());
    plan.place(0, layout.row_offset(writers_.catalogue.writers) + writer * room_a_writer);
    std::ranges::copy(plan.rows(writers_.catalogue, layout, 0, {0, writers_.ids_before(writer)}),
                      std::back_inserter(rows));
    if (writes_table) plan.write_tables(file_, 0);
  }

  Writers writers_;
  int middle_;
  std::filesystem::path path_;
  File file_;
  std::size_t found_ = 0;
};

/// It makes the JSON too, as rank 0 does.
class SavePlanning final : public DirectoryWork {
 public:
  SavePlanning(const Index3& rank_grid, const std::filesystem::path& folder)
      : DirectoryWork(rank_grid, folder) {
    contenders = {{"haloark", [this] {
                     const IndexLayout layout(writers_.catalogue,
                                              json_of(writers_.catalogue).size());
                     std::vector<std::byte> row;
                     save_directory(middle_, layout, row, true);
                     file_.write(layout.row_offset(middle_), row);
                     found_ = row.size();
                   }}};
  }

  bool is_right() override { return found_ == 88; }
};

/// The reader's cells meet eight writers' blocks, and it takes an even share of the particles.
class LoadPlanning final : public DirectoryWork {
 public:
  LoadPlanning(const Index3& rank_grid, const std::filesystem::path& folder)
      : DirectoryWork(rank_grid, folder),
        cells_(shifted(writers_.cells_of(middle_), {5, 5, 5})),
        ids_(range_box(std::int64_t{2000} * middle_, 2000)) {
    write_index();
    contenders = {{"haloark", [this] { plan(); }}};
  }

  bool is_right() override { return found_ == expected_; }

 private:
  void write_index() {
    const int count = writers_.catalogue.writers;
    const std::string json = json_of(writers_.catalogue);
    const IndexLayout layout(writers_.catalogue, json.size());
    std::vector<std::byte> rows;
    for (int writer = 0, first = 0; writer < count; ++writer) {
      const bool has_ids = meet(writers_.ids_of(writer), ids_);
      expected_ += has_ids ? 1 : 0;
      save_directory(writer, layout, rows, has_ids || meet(writers_.cells_of(writer), cells_));
      if (writer - first == 1000 || writer + 1 == count)
        file_.write(layout.row_offset(std::exchange(first, writer + 1)), std::exchange(rows, {}));
    }
    const Format2Fields fields{.file_bytes = layout.row_offset(count) + count * room_a_writer,
                               .writers = static_cast<std::uint32_t>(count),
                               .json_bytes = static_cast<std::uint32_t>(json.size()),
                               .json_checksum = checksum(json)};
    const AnyHeader header = header_with(fields);
    file_.write(0, std::as_bytes(std::span(&header, 1)));
    file_.write(header_bytes, std::as_bytes(std::span(json)));
    std::filesystem::resize_file(path_, fields.file_bytes);
  }

  /// `check_stored` throws unless it finds pieces for all of a box.
  void plan() {
    File file = open_index(path_);
    const AnyHeader header = decode_header(file.start(header_bytes), path_);
    const std::string json = Format2Reader::read_json(file, header);
    Format2Reader reader(path_, std::move(file), header, json);
    reader.check_stored(Writers::field, {&cells_, 1});
    reader.check_stored(Writers::ids, {&ids_, 1});
    found_ = reader.ranges(Writers::ids).writers_with(ids_).size();
  }

  Box3 cells_;
  Box3 ids_;
  std::size_t expected_ = 0;
};

template <class Planning>
void add_sizes(std::vector<Case>& cases, const std::string& name,
               const std::filesystem::path& folder) {
  Index3 rank_grid{10, 10, 10};
  for (int power = 3; power <= 6; ++power) {
    cases.push_back({name + std::to_string(power), 1,
                     [=](const Setup&) { return std::make_unique<Planning>(rank_grid, folder); }});
    rank_grid[power % 3] *= 10;
  }
}

}  // namespace

void add_checkpoint_planning_cases(std::vector<Case>& cases, const Options& options) {
  add_sizes<SavePlanning>(cases, "plan_save_1e", options.folder);
  add_sizes<LoadPlanning>(cases, "plan_load_1e", options.folder);
}

}  // namespace bench
