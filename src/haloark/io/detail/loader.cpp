#include "haloark/io/detail/loader.hpp"

#include <algorithm>
#include <map>

#include "haloark/archive/detail/view_growth.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/core/detail/overlap.hpp"
#include "haloark/io/detail/data_provider.hpp"
#include "haloark/io/detail/matching.hpp"
#include "haloark/io/detail/numbers.hpp"
#include "haloark/io/detail/tile_stager.hpp"
#include "haloark/particles/detail/ghosted_species.hpp"

namespace haloark::detail {
namespace {

/// Each tile costs a GPU a fence, so its tiles are large.
std::int64_t tile_bytes_on(const Executor& executor) {
  return executor.is_host() ? TileSink::cached_bytes : max_element_bytes;
}

/// Runs `work`, and puts the file and the record before the cause of its failure.
template <class Work>
void naming(const FileReader& reader, const Entry& stored, const Work& work) {
  if (const auto cause = failure_of(work)) {
    fail("cannot load \"", stored.name, "\" from ", reader.path(), ": ", *cause);
  }
}

std::vector<Origin> origins_of(const Box3& rows, const WriterRanges& ranges) {
  std::vector<Origin> origins;
  for (const int writer : ranges.writers_with(rows)) {
    const Box3 common = intersection(rows, ranges.range(writer));
    origins.push_back({writer, static_cast<std::size_t>(common.lo[0] - rows.lo[0]),
                       static_cast<std::size_t>(common.size()), ranges.cells(writer)});
  }
  return origins;
}

class Loader {
 public:
  Loader(const Execution& exec, const Communicator& comm, FileReader& reader)
      : exec_(exec), executor_(exec.executor()), comm_(comm), reader_(reader), stager_(executor_) {}

  void match(std::span<const Record> records) {
    check_own_variables(records);
    for (const Record& record : records) {
      const std::size_t first = targets_.size();
      for (LocalRecord& local : local_records(exec_, comm_, {&record, 1}, Direction::unpack)) {
        if (local.object) prefer_stored_form(local);
        std::vector<std::size_t> stored = detail::match(reader_, local);
        targets_.push_back({std::move(local), std::move(stored)});
      }
      const std::span<Target> own = std::span(targets_).subspan(first);
      const Entry& stored = reader_.entry(own.front().records.front());
      if (own.front().local.is_field()) {
        place_in(stored, own.front().local);
      } else {
        naming(reader_, stored, [&] { choose_rows(record.name(), own); });
      }
      for (const Target& target : own) check_stored(target);
      if (own.front().local.object) fetch_object(own.front());
    }
    check_counts();
  }

  /// Collective.
  void check_ghosts() const {
    std::vector<InferredGhosts> ghosts;
    for (const Target& target : targets_) {
      if (target.local.is_field()) ghosts.push_back(ghosts_of(target.local));
    }
    std::ranges::sort(ghosts, {}, &InferredGhosts::subject);
    agree_on_ghosts(comm_, ghosts);
  }

  void make_room() {
    for (const Target& target : targets_) {
      if (has_owned_view(target) && target.local.rows().extents[0] < target.rows.size())
        grow(executor_, target.local.view(), {.rows = target.rows.size()});
    }
    for (auto& [local, records, rows, value_bytes] : targets_) {
      if (local.is_range()) {
        GhostedSpecies::reorder(local.view(), "loaded");
        if (local.rows().extents[0] < rows.size())
          grow(executor_, local.view(), {.rows = rows.size()});
      } else if (is_plain_value(local)) {
        value_bytes.resize(rows.size() * local.entry.element.bytes());
        local.hold_rows(rows, Tile{rows}.array(value_bytes.data(), local.entry.element));
      } else if (!local.is_field() && !local.object) {
        local.archive().make_room(executor_, rows.size());
      }
    }
    // The Views are described only now, since two records may have grown one variable.
    for (auto& [local, records, rows, value_bytes] : targets_) {
      if (!local.is_field() && !is_plain_value(local) && !local.object)
        local.hold_rows(rows, local.rows());
    }
    check_apart();
  }

  void read() {
    for (auto first = targets_.begin(); first != targets_.end();) {
      const std::vector<Box3> wanted = boxes_of(*first);
      const auto end = std::find_if(first + 1, targets_.end(), [&](const Target& next) {
        return reader_.interleaved_bytes() == 0 || boxes_of(next) != wanted;
      });
      read_by_windows({first, end}, wanted);
      first = end;
    }
  }

  /// This and `commit` come once every rank has read all its tiles.
  void read_objects() {
    std::unique_ptr<ObjectReader> earlier;
    for (const Target& target : targets_) {
      if (!target.local.object) continue;
      naming(reader_, reader_.entry(target.records.front()), [&] {
        auto objects = std::make_unique<ObjectReader>(target.local.object->storage(), exec_);
        if (earlier) objects->avoid_targets_of(*earlier);
        target.local.value().value->read(*objects);
        objects->finish(Wait::yes);
        earlier = std::move(objects);
      });
    }
  }

  LoadResult commit() {
    for (const Target& target : targets_) {
      const LocalRecord& local = target.local;
      if (is_plain_value(local)) local.value().value->assign(target.value_bytes);
      if (local.is_range()) local.range().count.set(target.rows.size());
    }
    return std::move(result_);
  }

 private:
  struct Target {
    LocalRecord local;
    std::vector<std::size_t> records;
    Box3 rows{};  // unless it is a field
    std::vector<std::byte> value_bytes{};
  };

  static bool is_plain_value(const LocalRecord& local) {
    return local.entry.kind == RecordKind::value || local.entry.kind == RecordKind::text;
  }

  void check_stored(const Target& target) const {
    const std::vector<Box3> wanted =
        target.local.is_field() ? boxes_of(target) : std::vector{target.rows};
    for (const std::size_t record : target.records) reader_.check_stored(record, wanted);
  }

  /// A trivially copyable object may have been saved as plain bytes.
  void prefer_stored_form(LocalRecord& local) const {
    const auto stored = reader_.find(reader_.stored_name(local.entry));
    const std::optional<Entry> plain = local.value().value->plain_entry();
    if (!stored || !plain || reader_.entry(*stored).kind == RecordKind::archive) return;
    local.object.reset();
    local.entry.kind = plain->kind;
    local.entry.element = plain->element;
    local.entry.shape = plain->shape;
  }

  /// Only an object's bytes tell its type, so they are read and checked before anything changes.
  void fetch_object(Target& target) {
    LocalRecord& local = target.local;
    local.object->make_room(executor_, target.rows.size());
    local.hold_rows(target.rows, local.rows());
    read(target, boxes_of(target));
    local.patches.clear();
    naming(reader_, reader_.entry(target.records.front()), [&] {
      ObjectReader objects(local.object->storage(), exec_);
      local.value().value->check(objects);
      if (!objects.is_at_end())
        fail("it is an Archive of more than one object: load it with haloark::archive");
    });
  }

  /// Chooses the rows of a value, an Archive, an array, or all the attributes of a species.
  void choose_rows(const std::string& name, std::span<Target> targets) {
    const LocalRecord& first = targets.front().local;
    const std::size_t record = targets.front().records.front();
    const Entry& stored = reader_.entry(record);
    Box3 rows = stored.box();
    if (first.is_range()) {
      const WriterRanges ranges = reader_.ranges(record);
      rows = rows_of(first.range().portion, ranges, comm_);
      result_.origins[name] = origins_of(rows, ranges);
      if (static_cast<std::uint64_t>(rows.size()) > first.range().count.most) {
        fail("the count is ", rows.size(), ", too large for its variable");
      }
    } else if (stored.per_rank) {
      rows = rows_of(first.value().writer, reader_.ranges(record), comm_);
      if (first.entry.axes() == 0 && rows.size() != 1) {
        fail("it is a list of ", rows.size(), " elements, not one");
      }
    }
    const bool beside_an_owner = std::ranges::any_of(targets, has_owned_view);
    for (Target& target : targets) {
      const Entry& other = reader_.entry(target.records.front());
      if (other.shape != stored.shape) {
        fail("it has ", stored.box().size(), " elements, and \"", other.name, "\" has ",
             other.box().size());
      }
      target.rows = rows;
      if (target.local.is_range()) check_room(target.local.view(), rows.size(), beside_an_owner);
    }
  }

  static bool has_owned_view(const Target& target) {
    return target.local.is_range() && target.local.view().grow_owner() != nullptr;
  }

  void check_counts() const {
    std::map<const void*, const Target*> by_variable;
    for (const Target& target : targets_) {
      if (!target.local.is_range()) continue;
      const Target& first =
          *by_variable.try_emplace(target.local.range().count.variable.address, &target)
               .first->second;
      if (first.rows.size() == target.rows.size()) continue;
      fail("cannot load ", first.rows.size(), " of \"", first.local.entry.name, "\" and ",
           target.rows.size(), " of \"", target.local.entry.name,
           "\" with one count: give each its own variable");
    }
  }

  /// A record that is loaded into another's elements would replace it.
  void check_apart() const {
    std::vector<std::pair<const Target*, StridedArray>> written;
    Spans spans;
    for (const Target& target : targets_) {
      for (const Patch& patch : target.local.patches) {
        if (patch.box.empty()) continue;
        written.emplace_back(&target, patch.select(target.local.selection(patch.box)));
        spans.add(written.back().second, written.size() - 1);
      }
    }
    const auto array_of = [&](std::size_t i) { return written[i].second; };
    spans.for_each_pair(array_of, [&](std::size_t i, std::size_t k) {
      const auto& [one, a] = written[i];
      const auto& [other, b] = written[k];
      if (one == other || (one->records == other->records && a == b) || !overlap(a, b)) return;
      fail("cannot load \"", one->local.entry.name, "\" and \"", other->local.entry.name,
           "\" in one call: their Views overlap");
    });
  }

  static std::vector<Box3> boxes_of(const Target& target) {
    std::vector<Box3> boxes;
    for (const Patch& patch : target.local.patches) {
      if (!patch.box.empty()) boxes.push_back(patch.box);
    }
    return boxes;
  }

  /// Reads all the targets window by window. A View's memory is then still in cache for its next
  /// component, and records that lie side by side in the file are read once.
  void read_by_windows(std::span<const Target> targets, std::span<const Box3> wanted) {
    const Target& first = targets.front();
    if (targets.size() == 1 && (first.records.size() == 1 || !reader_.reads_any_box())) {
      return read(first, wanted);
    }
    // A library's call costs as much as reading tens of kilobytes, so each component fills half a
    // tile.
    const std::int64_t element_bytes = std::max(
        reader_.interleaved_bytes(), 2 * reader_.entry(first.records.front()).element.bytes());
    for (const Box3& box : wanted) {
      for_each_slab({box, reader_.entry(first.records.front()).order},
                    tile_bytes_on(executor_) / element_bytes, [&](const Tile& window) {
                      for (const Target& target : targets)
                        gathers(target) ? read_gathered(target, window)
                                        : read(target, {&window.box, 1});
                    });
    }
  }

  /// Whether it is a few components that are stored apart, each with the View's type of number.
  bool gathers(const Target& target) const {
    return target.records.size() > 1 && target.records.size() <= 4 &&
           reader_.interleaved_bytes() == 0 && !reader_.reads_collectively() &&
           reader_.converts() == Converts::rounding &&
           std::ranges::all_of(target.records, [&](std::size_t record) {
             return reader_.entry(record).element == scalar_of(target.local.entry.element);
           });
  }

  /// The View is then written once, in whole cache lines, and a GPU takes one upload.
  void read_gathered(const Target& target, const Tile& window) {
    const ElementType& element = target.local.entry.element;
    const std::int64_t count = window.box.size();
    planes_.resize(std::max<std::size_t>(planes_.size(), count * element.bytes()));
    for (std::size_t i = 0; i < target.records.size(); ++i)
      reader_.read_into(target.records[i], window, &planes_[i * count * element.scalar_bytes]);
    interleave(stager_.place(target.local, window, DataProvider::all_components), planes_.data(),
               element, count);
    stager_.unpack(target.local, window, DataProvider::all_components);
  }

  void read(const Target& target, std::span<const Box3> wanted) {
    for (std::int64_t i = 0; i < std::ssize(target.records); ++i) {
      read_record(target.local, target.records[i],
                  target.records.size() == 1 ? DataProvider::all_components : i, wanted);
    }
  }

  /// Brings one stored record into a LocalRecord, or into one component of it.
  void read_record(const LocalRecord& local, std::size_t record, std::int64_t component,
                   std::span<const Box3> wanted) {
    const Entry& stored = reader_.entry(record);
    const ElementType& element = local.entry.element;
    const bool converts = scalar_of(stored.element) != scalar_of(element);
    const bool exactly =
        reader_.converts() == Converts::checked && stored.element.number != Number::floating;
    std::vector<std::byte> unconverted;
    const auto place = [&](const Tile& tile) {
      if (!converts) return stager_.place(local, tile, component);
      unconverted.resize(tile.box.size() * stored.element.bytes());
      return unconverted.data();
    };
    const auto take = [&](const Tile& tile) {
      if (converts) {
        naming(reader_, stored, [&] {
          convert_numbers(element, stager_.place(local, tile, component), stored.element,
                          unconverted.data(), tile.box.size() * stored.element.components,
                          reader_.bounds(record), exactly);
        });
      }
      stager_.unpack(local, tile, component);
    };
    const int widening = std::max(element.scalar_bytes / stored.element.scalar_bytes, 1);
    TileSink sink{place, take, tile_bytes_on(executor_) / widening};
    if (!converts && component == DataProvider::all_components)
      sink.rows = [&](const Tile& tile) { return stager_.rows_in_place(local, tile); };
    reader_.read(record, wanted, sink);
  }

  const Execution& exec_;
  const Executor& executor_;
  const Communicator& comm_;
  FileReader& reader_;
  TileStager stager_;
  std::vector<Target> targets_;
  std::vector<std::byte> planes_;
  LoadResult result_;
};

}  // namespace

LoadResult load_from(const Execution& exec, const Communicator& comm, FileReader& reader,
                     std::span<const Record> records) {
  const Region region(exec.executor(), Label::load);
  Loader loader(exec, comm, reader);
  comm.agree(failure_of([&] { loader.match(records); }),
             fingerprint(0, reader.reads_collectively() ? records.size() : 0),
             "the number of records, which a collective load needs to be the same");
  loader.check_ghosts();
  comm.run_collectively([&] { loader.make_room(); });
  comm.run_collectively([&] { loader.read(); });
  comm.run_collectively([&] { loader.read_objects(); }, Met::yes);
  return loader.commit();
}

}  // namespace haloark::detail
