#include "haloark/io/loader.hpp"

#include <algorithm>
#include <map>

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/core/overlap.hpp"
#include "haloark/io/conduit.hpp"
#include "haloark/io/matching.hpp"
#include "haloark/io/numbers.hpp"
#include "haloark/io/supply.hpp"
#include "haloark/particles/species.hpp"

namespace haloark::detail {
namespace {

/// Each tile costs a GPU a fence, so its tiles are large.
std::int64_t tile_bytes_on(const Device& device) {
  return device.is_host() ? Receiver::cached_bytes : max_element_bytes;
}

/// Runs `work`, and puts the file and the record before the cause of its failure.
template <class Work>
void naming(const Source& source, const Entry& stored, const Work& work) {
  if (const auto cause = failure_of(work)) {
    fail("cannot load \"", stored.name, "\" from ", source.path(), ": ", *cause);
  }
}

/// Brings one stored record into a share, or into one component of it.
class ShareReceiver final : public Receiver {
 public:
  ShareReceiver(const Device& device, Conduit& conduit, const Share& share, const Source& source,
                std::size_t record, std::int64_t component)
      : device_(device),
        conduit_(conduit),
        share_(share),
        source_(source),
        stored_(source.entry(record)),
        bounds_(source.bounds(record)),
        component_(component) {}

  std::int64_t tile_bytes() const override {
    const int widening = share_.entry.element.scalar_bytes / stored_.element.scalar_bytes;
    return tile_bytes_on(device_) / std::max(widening, 1);
  }

  std::byte* place(const Tile& tile) override {
    if (!converts()) return conduit_.place(share_, tile, component_);
    unconverted_.resize(tile.box.size() * stored_.element.bytes());
    return unconverted_.data();
  }

  void take(const Tile& tile) override {
    if (converts()) {
      naming(source_, stored_, [&] {
        convert_numbers(share_.entry.element, conduit_.place(share_, tile, component_),
                        stored_.element, unconverted_.data(),
                        tile.box.size() * stored_.element.components, bounds_);
      });
    }
    conduit_.unpack(share_, tile, component_);
  }

 private:
  bool converts() const { return scalar_of(stored_.element) != scalar_of(share_.entry.element); }

  const Device& device_;
  Conduit& conduit_;
  const Share& share_;
  const Source& source_;
  const Entry& stored_;
  Interval bounds_;
  std::int64_t component_;
  std::vector<std::byte> unconverted_;
};

std::vector<Origin> origins_of(const Box3& rows, const Division& division) {
  std::vector<Origin> origins;
  for (int writer = 0; writer < division.writers(); ++writer) {
    const Box3 common = intersection(rows, division.range(writer));
    if (common.empty()) continue;
    origins.push_back({writer, static_cast<std::size_t>(common.lo[0] - rows.lo[0]),
                       static_cast<std::size_t>(common.size()),
                       division.boxes.empty() ? Box3{} : division.boxes[writer]});
  }
  return origins;
}

class Loader {
 public:
  Loader(const Device& device, const Communicator& comm, Source& source)
      : device_(device), comm_(comm), source_(source), conduit_(device) {}

  void match(std::span<const Record> records) {
    check_own_variables(records);
    for (const Record& record : records) {
      const std::size_t first = targets_.size();
      for (Share& share : shares_of(device_, comm_, {&record, 1}, Purpose::load)) {
        std::vector<std::size_t> stored = detail::match(source_, share);
        targets_.push_back({std::move(share), std::move(stored)});
      }
      const std::span<Target> own = std::span(targets_).subspan(first);
      const Entry& stored = source_.entry(own.front().records.front());
      if (own.front().share.is_field()) {
        place_in(stored, own.front().share);
      } else {
        naming(source_, stored, [&] { choose_rows(record.name(), own); });
      }
    }
    check_counts();
  }

  /// Collective.
  void check_ghosts() const {
    std::vector<InferredGhosts> ghosts;
    for (const Target& target : targets_) {
      if (target.share.is_field()) ghosts.push_back(ghosts_of(target.share));
    }
    std::ranges::sort(ghosts, {}, &InferredGhosts::subject);
    agree_on_ghosts(comm_, ghosts);
  }

  void make_room() {
    for (Target& target : targets_) {
      Share& share = target.share;
      const std::int64_t count = target.rows.size();
      if (share.value != nullptr) {
        target.value_bytes.resize(count * share.entry.element.bytes());
        share.hold_rows(target.rows,
                        Tile{target.rows}.image(target.value_bytes.data(), share.entry.element));
      } else if (!share.is_field()) {
        if (share.archive != nullptr) {
          share.archive->variable->make_room(device_, count);
        } else {
          GhostedSpecies::reorder(*share.attribute, "loaded");
          if (share.rows().extents[0] < count) share.attribute->grow(device_, {.rows = count});
        }
      }
    }
    // Only now, since two records may have grown one variable.
    for (auto& [share, records, rows, value_bytes] : targets_) {
      if (share.value == nullptr && !share.is_field()) share.hold_rows(rows, share.rows());
    }
    check_apart();
  }

  void read() {
    for (auto first = targets_.begin(); first != targets_.end();) {
      const std::vector<Box3> wanted = boxes_of(*first);
      const auto end = std::find_if(first + 1, targets_.end(), [&](const Target& next) {
        return source_.interleaved_bytes() == 0 || boxes_of(next) != wanted;
      });
      read_by_windows({first, end}, wanted);
      first = end;
    }
  }

  /// Sets values and counts, once every rank has read all its tiles.
  LoadResult commit() {
    for (const Target& target : targets_) {
      const Share& share = target.share;
      if (share.value != nullptr) share.value->assign(target.value_bytes);
      if (share.range != nullptr) share.range->count.set(target.rows.size());
    }
    return std::move(result_);
  }

 private:
  struct Target {
    Share share;
    std::vector<std::size_t> records;
    Box3 rows{};  // unless it is a field
    std::vector<std::byte> value_bytes{};
  };

  /// For a value, an Archive, an array, or all the attributes of a species.
  void choose_rows(const std::string& name, std::span<Target> targets) {
    const Share& first = targets.front().share;
    const std::size_t record = targets.front().records.front();
    const Entry& stored = source_.entry(record);
    Box3 rows = stored.box();
    if (first.range != nullptr) {
      const Division division = source_.division(record);
      rows = rows_of(first.range->portion, division, comm_);
      result_.origins[name] = origins_of(rows, division);
      if (static_cast<std::uint64_t>(rows.size()) > first.range->count.most) {
        fail("the count is ", rows.size(), ", too large for its variable");
      }
    } else if (stored.per_rank) {
      rows = rows_of(*first.holder, source_.division(record), comm_);
      if (first.entry.axes() == 0 && rows.size() != 1) {
        fail("it is a list of ", rows.size(), " elements, not one");
      }
    }
    for (Target& target : targets) {
      const Entry& other = source_.entry(target.records.front());
      if (other.shape != stored.shape) {
        fail("it has ", stored.box().size(), " elements, and \"", other.name, "\" has ",
             other.box().size());
      }
      target.rows = rows;
      const ViewHandle* const view = target.share.attribute;
      if (view != nullptr) view->check_room(view->describe(), rows.size());
    }
  }

  void check_counts() const {
    std::map<const void*, const Target*> by_variable;
    for (const Target& target : targets_) {
      if (target.share.range == nullptr) continue;
      const Target& first =
          *by_variable.try_emplace(target.share.range->count.variable.address, &target)
               .first->second;
      if (first.rows.size() == target.rows.size()) continue;
      fail("cannot load ", first.rows.size(), " of \"", first.share.entry.name, "\" and ",
           target.rows.size(), " of \"", target.share.entry.name,
           "\" with one count: give each its own variable");
    }
  }

  /// A record that is loaded into another's elements would replace it.
  void check_apart() const {
    std::vector<std::pair<const Target*, Descriptor>> written;
    Spans spans;
    for (const Target& target : targets_) {
      for (const Share::Part& part : target.share.parts) {
        if (part.box.empty()) continue;
        written.emplace_back(&target, target.share.cells(part, part.box, Supply::all_components));
        spans.add(written.back().second, written.size() - 1);
      }
    }
    spans.for_each_pair([&](std::size_t i, std::size_t k) {
      const auto& [one, a] = written[i];
      const auto& [other, b] = written[k];
      if (one == other || (one->records == other->records && a == b) || !overlap(a, b)) return;
      fail("cannot load \"", one->share.entry.name, "\" and \"", other->share.entry.name,
           "\" in one call: their Views overlap");
    });
  }

  static std::vector<Box3> boxes_of(const Target& target) {
    std::vector<Box3> boxes;
    for (const Share::Part& part : target.share.parts) {
      if (!part.box.empty()) boxes.push_back(part.box);
    }
    return boxes;
  }

  /// So that a View's components meet its memory in the cache, and records that lie side by side in
  /// the file are read once.
  void read_by_windows(std::span<const Target> targets, std::span<const Box3> wanted) {
    const Target& first = targets.front();
    if (targets.size() == 1 && (first.records.size() == 1 || !source_.reads_any_box())) {
      return read(first, wanted);
    }
    // A library's call costs as much as reading tens of kilobytes, so each component fills half a
    // tile.
    const std::int64_t element_bytes = std::max(
        source_.interleaved_bytes(), 2 * source_.entry(first.records.front()).element.bytes());
    for (const Box3& box : wanted) {
      for_each_slab({box, source_.entry(first.records.front()).order},
                    tile_bytes_on(device_) / element_bytes, [&](const Tile& window) {
                      for (const Target& target : targets) read(target, {&window.box, 1});
                    });
    }
  }

  void read(const Target& target, std::span<const Box3> wanted) {
    for (std::int64_t i = 0; i < std::ssize(target.records); ++i) {
      ShareReceiver receiver(device_, conduit_, target.share, source_, target.records[i],
                             target.records.size() == 1 ? Supply::all_components : i);
      source_.read(target.records[i], wanted, receiver);
    }
  }

  const Device& device_;
  const Communicator& comm_;
  Source& source_;
  Conduit conduit_;
  std::vector<Target> targets_;
  LoadResult result_;
};

}  // namespace

LoadResult load_from(const Device& device, const Communicator& comm, Source& source,
                     std::span<const Record> records) {
  const Region region(device, Label::load);
  Loader loader(device, comm, source);
  comm.agree(failure_of([&] { loader.match(records); }),
             fingerprint(0, source.reads_together() ? records.size() : 0),
             "the number of records, which a collective load needs to be the same");
  loader.check_ghosts();
  comm.together([&] { loader.make_room(); });
  comm.together([&] { loader.read(); });
  return loader.commit();
}

}  // namespace haloark::detail
