#include "haloark/io/detail/matching.hpp"

#include <algorithm>
#include <array>

#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/numbers.hpp"

namespace haloark::detail {
namespace {

bool is_list_of_rows(RecordKind kind) {
  return kind == RecordKind::particles || kind == RecordKind::array;
}

Box3 range_of(std::int64_t writer, const WriterRanges& ranges) {
  if (writer < 0 || writer >= ranges.writers()) {
    fail("there is no writer ", writer, " among its ", ranges.writers());
  }
  return ranges.range(static_cast<int>(writer));
}

std::int64_t floor_of(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

/// Those of x, y, z and t, or of r, t or theta, and z, that the file has; or else those numbered
/// from 0.
std::vector<std::size_t> components_of(const FileReader& reader, const LocalRecord& local,
                                       const std::string& name) {
  std::vector<std::size_t> found;
  const auto add = [&](const std::string& component) {
    const auto record = reader.find(name + '/' + component);
    if (record) found.push_back(*record);
    return record.has_value();
  };
  const bool is_polar = reader.find(name + "/r") || reader.find(name + "/theta");
  for (const char* component :
       is_polar ? std::array{"r", "t", "theta", "z"} : std::array{"x", "y", "z", "t"})
    add(component);
  if (found.empty()) {
    while (add(std::to_string(found.size()))) continue;
  }
  if (found.empty()) return {reader.record_named(name)};  // which throws
  const std::size_t wanted = local.entry.element.components;
  if (wanted != 0 && wanted != found.size()) {
    fail("in ", reader.path(), ", \"", name, "\" has ", found.size(), " components, such as \"",
         reader.entry(found.front()).name, "\", and its View has ", wanted);
  }
  return found;
}

void check_fit(const FileReader& reader, const LocalRecord& local, const Entry& stored,
               const ElementType& wanted) {
  const Entry& asked = local.entry;
  if (stored.has_gaps && stored.background.empty() &&
      reader.catalogue().grids[stored.grid].blocks == 0 && !local.patches.empty())
    fail("in ", reader.path(), ", \"", stored.name,
         "\" was saved on a level with no block, and has no point");
  const bool convertible =
      reader.converts() != Converts::never && wanted.components == stored.element.components &&
      wanted.number != Number::opaque && stored.element.number != Number::opaque;
  bool fits = wanted == stored.element || convertible || asked.element.components == 0;
  fits &=
      asked.kind == stored.kind || (is_list_of_rows(asked.kind) && is_list_of_rows(stored.kind));
  fits &= asked.component_shape == stored.component_shape || asked.component_shape.empty() ||
          stored.component_shape.empty();
  fits &= asked.per_rank == stored.per_rank && (asked.per_rank || asked.axes() == stored.axes());
  if (local.is_field() && local.decomposition != nullptr) {
    fits &= asked.info().shape == stored.info().shape;
    // Only a record that was saved from a Decomposition knows its centring. One from openPMD has a
    // `position`.
    fits &= stored.grid == Entry::no_grid || stored.metadata.contains("position") ||
            asked.centring == stored.centring;
  }
  const bool is_box = local.is_field() && local.decomposition == nullptr;
  if (!fits) {
    const std::string summary = local.object ? "an object" : asked.summary();
    fail("in ", reader.path(), ", \"", stored.name, "\" is ", stored.summary(), ", not ",
         is_box ? concat("a field of ", asked.axes(), " dimensions and ", type_name(wanted))
                : summary);
  }
  if (reader.converts() == Converts::widening && convertible && !widens(wanted, stored.element)) {
    fail("in ", reader.path(), ", \"", stored.name, "\" is ", stored.summary(),
         ", not all of whose values fit ", type_name(wanted),
         "; to check each and narrow it, load with Checkpoint{.narrow = true}");
  }
  if (!is_box || local.patches.empty()) return;
  const Box3& box = local.patches.front().box;
  if (intersection(box, shifted(stored.within_walls(), -stored.walls.lower)) != box) {
    fail("in ", reader.path(), ", \"", stored.name, "\" is ", stored.summary(),
         ", which does not contain ", Grid{asked.axes()}.text(box));
  }
}

}  // namespace

std::vector<std::size_t> match(FileReader& reader, const LocalRecord& local) {
  reader.look_for(local.entry);
  const std::string name = reader.stored_name(local.entry);
  if (local.entry.is_value() || reader.find(name)) {
    const std::size_t whole = reader.record_named(name);
    check_fit(reader, local, reader.entry(whole), local.entry.element);
    return {whole};
  }
  std::vector<std::size_t> components = components_of(reader, local, name);
  const Entry& first = reader.entry(components.front());
  for (const std::size_t record : components) {
    const Entry& stored = reader.entry(record);
    check_fit(reader, local, stored, scalar_of(local.entry.element));
    if (stored.box() != first.box() || stored.walls.lower != first.walls.lower) {
      fail("in ", reader.path(), ", \"", stored.name, "\" and \"", first.name,
           "\" differ in size, so load them one by one");
    }
  }
  return components;
}

Box3 rows_of(const Portion& portion, const WriterRanges& ranges, const Communicator& comm) {
  using Rule = PortionRule;
  const auto [rule, first, count] = portion.rule();
  const std::int64_t total = ranges.total();
  const auto share_of = [&](std::int64_t things) {
    return std::pair(share_start(things, comm.size(), comm.rank()),
                     share_start(things, comm.size(), comm.rank() + 1));
  };
  const Rule usual = ranges.writers() == comm.size() ? Rule::by_writer : Rule::even;
  switch (rule == Rule::usual ? usual : rule) {
    case Rule::of_writer: return range_of(first, ranges);
    case Rule::by_writer: {
      const auto [begin, end] = share_of(ranges.writers());
      return ranges.range(static_cast<int>(begin), static_cast<int>(end));
    }
    case Rule::range:
      if (first < 0 || count < 0 || count > total - first) {
        fail("it has ", total, " elements, so ", count, " from number ", first,
             " on cannot be loaded");
      }
      return range_box(first, count);
    case Rule::all: return range_box(0, total);
    default: {
      const auto [begin, end] = share_of(total);
      return range_box(begin, end - begin);
    }
  }
}

Box3 rows_of(std::optional<int> writer, const WriterRanges& ranges, const Communicator& comm) {
  if (!writer && ranges.writers() != comm.size()) {
    fail("it was written by ", ranges.writers(), " ranks and is loaded by ", comm.size(),
         ", so name the writer that each is to load");
  }
  return range_of(writer.value_or(comm.rank()), ranges);
}

void place_in(const Entry& stored, LocalRecord& local) {
  const Box3 whole = stored.box();
  const Vector<bool, 3> periodic =
      local.decomposition != nullptr ? local.decomposition->grid().periodic : Vector<bool, 3>{};
  const Box3 inner = stored.within_walls();
  const Index3 period = inner.hi - inner.lo;
  std::vector<Patch> placed;
  for (const Patch& patch : local.patches) {
    const Box3& box = patch.box;
    Box3 images{{}, {1, 1, 1}};
    Box3 usable = whole;
    for (int axis = 0; axis < 3; ++axis) {
      if (!periodic[axis]) continue;
      images.lo[axis] = floor_of(box.lo[axis], period[axis]);
      images.hi[axis] = floor_of(box.hi[axis] - 1, period[axis]) + 1;
      usable.lo[axis] = inner.lo[axis];
      usable.hi[axis] = inner.hi[axis];
    }
    for_each_index(images, [&](const Index3& image) {
      const Index3 shift = stored.walls.lower - image * period;
      const Box3 common = intersection(shifted(box, shift), usable);
      if (!common.empty()) placed.push_back({patch.array, patch.origin + shift, common});
    });
  }
  local.patches = std::move(placed);
}

}  // namespace haloark::detail
