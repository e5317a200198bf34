#include "haloark/io/matching.hpp"

#include <algorithm>

#include "haloark/core/fail.hpp"
#include "haloark/io/numbers.hpp"

namespace haloark::detail {
namespace {

bool is_list_of_rows(RecordKind kind) {
  return kind == RecordKind::particles || kind == RecordKind::array;
}

Box3 range_of(std::int64_t writer, const Division& division) {
  if (writer < 0 || writer >= division.writers()) {
    fail("there is no writer ", writer, " among its ", division.writers());
  }
  return division.range(static_cast<int>(writer));
}

std::int64_t floor_of(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

/// Those of x, y, z and t, or of r, t and z, that the file has; or else those numbered from 0.
std::vector<std::size_t> components_of(const Source& source, const Share& share,
                                       const std::string& name) {
  std::vector<std::size_t> found;
  const auto add = [&](const std::string& component) {
    const auto record = source.find(name + '/' + component);
    if (record) found.push_back(*record);
    return record.has_value();
  };
  for (const char letter : std::string_view(source.find(name + "/r") ? "rtz" : "xyzt"))
    add({letter});
  if (found.empty()) {
    while (add(std::to_string(found.size()))) continue;
  }
  if (found.empty()) return {source.record_named(name)};  // which throws
  const std::size_t wanted = share.entry.element.components;
  if (wanted != 0 && wanted != found.size()) {
    fail("in ", source.path(), ", \"", name, "\" has ", found.size(), " components, such as \"",
         source.entry(found.front()).name, "\", and its View has ", wanted);
  }
  return found;
}

void check_fit(const Source& source, const Share& share, const Entry& stored,
               const ElementType& wanted) {
  const Entry& asked = share.entry;
  const bool convertible = source.converts() && wanted.components == stored.element.components &&
                           wanted.number != Number::opaque &&
                           stored.element.number != Number::opaque;
  bool fits = wanted == stored.element || convertible || asked.element.components == 0;
  fits &=
      asked.kind == stored.kind || (is_list_of_rows(asked.kind) && is_list_of_rows(stored.kind));
  fits &= asked.per_rank == stored.per_rank && (asked.per_rank || asked.axes() == stored.axes());
  if (share.is_field() && share.layout != nullptr) {
    fits &= asked.info().shape == stored.info().shape;
    // Only a record that was saved from a Decomposition knows its centring.
    fits &= stored.grid == Entry::no_grid || asked.centring == stored.centring;
  }
  const bool is_box = share.is_field() && share.layout == nullptr;
  if (!fits) {
    fail("in ", source.path(), ", \"", stored.name, "\" is ", stored.summary(), ", not ",
         is_box ? concat("a field of ", asked.axes(), " dimensions and ", type_name(wanted))
                : asked.summary());
  }
  if (!is_box || share.parts.empty()) return;
  const Box3& box = share.parts.front().box;
  if (intersection(box, shifted(stored.within_walls(), -stored.walls.lower)) != box) {
    fail("in ", source.path(), ", \"", stored.name, "\" is ", stored.summary(),
         ", which does not contain ", Grid{asked.axes()}.text(box));
  }
}

}  // namespace

std::vector<std::size_t> match(const Source& source, const Share& share) {
  const std::string name = source.stored_name(share.entry);
  if (share.entry.is_value() || source.find(name)) {
    const std::size_t whole = source.record_named(name);
    check_fit(source, share, source.entry(whole), share.entry.element);
    return {whole};
  }
  std::vector<std::size_t> components = components_of(source, share, name);
  const Entry& first = source.entry(components.front());
  for (const std::size_t record : components) {
    const Entry& stored = source.entry(record);
    check_fit(source, share, stored, scalar_of(share.entry.element));
    if (stored.box() != first.box() || stored.walls.lower != first.walls.lower) {
      fail("in ", source.path(), ", \"", stored.name, "\" and \"", first.name,
           "\" differ in size, so load them one by one");
    }
  }
  return components;
}

Box3 rows_of(const Portion& portion, const Division& division, const Communicator& comm) {
  using Rule = PortionRule::Kind;
  const auto [rule, first, count] = portion.rule();
  const std::int64_t total = division.starts.back();
  const auto share_of = [&](std::int64_t things) {
    return std::pair(share_start(things, comm.size(), comm.rank()),
                     share_start(things, comm.size(), comm.rank() + 1));
  };
  const Rule usual = division.writers() == comm.size() ? Rule::by_writer : Rule::even;
  switch (rule == Rule::usual ? usual : rule) {
    case Rule::of_writer: return range_of(first, division);
    case Rule::by_writer: {
      const auto [begin, end] = share_of(division.writers());
      return range_box(division.starts[begin], division.starts[end] - division.starts[begin]);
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

Box3 rows_of(const Holder& holder, const Division& division, const Communicator& comm) {
  if (!holder.writer && division.writers() != comm.size()) {
    fail("it was written by ", division.writers(), " ranks and is loaded by ", comm.size(),
         ", so name the writer that each is to load");
  }
  return range_of(holder.writer.value_or(comm.rank()), division);
}

void place_in(const Entry& stored, Share& share) {
  const Box3 whole = stored.box();
  const Vector<bool, 3> periodic =
      share.layout != nullptr ? share.layout->grid().periodic : Vector<bool, 3>{};
  const Box3 inner = stored.within_walls();
  const Index3 period = inner.hi - inner.lo;
  std::vector<Share::Part> placed;
  for (const Share::Part& part : share.parts) {
    const Box3& box = part.box;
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
      if (!common.empty())
        placed.push_back({common, {part.patch.array, part.patch.origin + shift}});
    });
  }
  share.parts = std::move(placed);
}

}  // namespace haloark::detail
