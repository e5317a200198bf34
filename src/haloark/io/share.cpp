#include "haloark/io/share.hpp"

#include <algorithm>
#include <map>

#include "haloark/core/fail.hpp"
#include "haloark/io/supply.hpp"

namespace haloark::detail {
namespace {

/// The layers of `ghosts` that lie beyond a wall.
Widths beyond_walls(const Grid& grid, Widths ghosts) {
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis]) ghosts.lower[axis] = ghosts.upper[axis] = 0;
  }
  return ghosts;
}

/// A block's own points, and the layers beyond the walls that it touches.
Box3 saved_points(const Grid& grid, const Box3& block, const Entry& entry) {
  Box3 points = grid.owned_points(block, entry.centring);
  for (int axis = 0; axis < 3; ++axis) {
    if (block.lo[axis] == 0) points.lo[axis] -= entry.walls.lower[axis];
    if (block.hi[axis] == grid.cells[axis]) points.hi[axis] += entry.walls.upper[axis];
  }
  return points;
}

/// Whether the process after this one in `comm` is among `others`. When each rank asks that, they
/// compare the two; MPI_Comm_compare takes quadratic time in Open MPI if the orders differ.
bool has_next_rank(const Communicator& others, const Communicator& comm) {
  MPI_Group from = MPI_GROUP_NULL;
  MPI_Group to = MPI_GROUP_NULL;
  MPI_Comm_group(comm.handle(), &from);
  MPI_Comm_group(others.handle(), &to);
  const int next = (comm.rank() + 1) % comm.size();
  int translated = MPI_UNDEFINED;
  MPI_Group_translate_ranks(from, 1, &next, to, &translated);
  MPI_Group_free(&from);
  MPI_Group_free(&to);
  return translated != MPI_UNDEFINED;
}

/// Turns each kind of record into shares.
struct Collector {
  const Device& device;
  const Communicator& comm;
  Purpose purpose;
  const std::string& name;
  std::vector<Share>& shares;

  bool loading() const { return purpose == Purpose::load; }

  void operator()(const ValueRecord& record) const {
    if (loading() && !record.value->is_variable()) {
      fail("the value \"", name, "\" needs a non-const variable to load into");
    }
    add_value(record.value->entry(), record.holder).value = record.value.get();
  }

  void operator()(const ArchiveRecord& record) const {
    if (loading() && record.variable == nullptr) {
      fail("the Archive \"", name, "\" is const and cannot be loaded");
    }
    const Descriptor bytes = record.archive->describe(loading());
    if (bytes.place != Place::host && !device.reaches(bytes.place)) {
      fail("the Archive \"", name, "\" is in device memory, which the execution space ",
           device.name(), " cannot reach");
    }
    add_value({name, RecordKind::archive, {}, {bytes.extents[0]}}, record.holder).archive = &record;
  }

  Share& add_value(Entry entry, const Holder& holder) const {
    if (!loading() && holder.writer) fail("a writer is named for \"", name, "\", which is saved");
    entry.name = name;
    entry.per_rank = holder.per_rank;
    entry.element = side_by_side(entry.element, 1);
    return shares.emplace_back(Share{.entry = std::move(entry), .holder = &holder});
  }

  void operator()(const FieldRecord& record) const {
    if (record.grid.layout() == nullptr) fail("the grid of \"", name, "\" has been moved from");
    const Layout& layout = *record.grid.layout();
    const Grid& grid = layout.grid();
    check_ranks(layout);
    if (record.ghosts) check_widths(grid, *record.ghosts);
    const Widths ghosts = record.ghosts.value_or(Widths{});
    const std::vector<Patch> patches = add_field(
        record.field,
        {grid, layout.blocks(), record.halo != nullptr ? *record.halo : record.ghosts, &layout});
    Share& share = shares.back();
    share.layout = &layout;
    Entry& entry = share.entry;
    entry.walls = beyond_walls(grid, ghosts);
    const Box3 all = grown(grid.all_points(entry.centring), entry.walls);
    for (int axis = 0; axis < grid.dimensions; ++axis) entry.shape[axis] = all.extent(axis);

    for (std::size_t number = 0; number < patches.size(); ++number) {
      const Patch& patch = patches[number];
      const Box3& block = layout.blocks()[number];
      if (patch.empty()) continue;
      if (!loading()) {
        share.parts.push_back({saved_points(grid, block, entry), patch});
        continue;
      }
      share.parts.push_back({grid.held_points(block, entry.centring), patch});
      const Regions regions(grid, block, ghosts, entry.centring);
      for (const Wall<3>& wall : regions.walls()) {
        share.parts.push_back({shifted(wall.box, regions.ghosted().lo), patch});
      }
    }
  }

  void operator()(const BoxRecord& record) const {
    if (!loading()) fail("the field \"", name, "\" needs a Decomposition to be saved, not a box");
    const Box3& box = record.box;
    std::int64_t room = max_cells;
    for (int axis = 0; axis < 3; ++axis) {
      if (box.lo[axis] < 0 || box.hi[axis] < box.lo[axis] || box.hi[axis] > room) {
        fail("cannot load [", box.lo[axis], ", ", box.hi[axis], ") on axis ", axis, " of \"", name,
             '"');
      }
      room /= std::max<std::int64_t>(box.hi[axis], 1);
    }
    if (record.field.options().centring != Centring::cell()) {
      fail("the box of \"", name, "\" counts points, so its View takes no centring");
    }
    const Patch patch = add_field(record.field, {{record.dimensions}, {box}}).front();
    if (!patch.empty()) shares.back().parts.push_back({box, patch});
  }

  std::vector<Patch> add_field(const Field& field, const Frame& frame) const {
    std::vector<Patch> patches;
    const Index3 inferred = locate(field, frame, device, loading(), patches);
    Entry entry{name, RecordKind::field, {.components = 0}};
    entry.shape.resize(frame.grid.dimensions);
    for (int axis = 0; axis < entry.axes(); ++axis) {
      entry.centring.nodal[axis] = field.options().centring.nodal[axis];
    }
    for (const Patch& patch : patches) {
      if (!patch.empty()) entry.element = side_by_side(patch.array.element, patch.components());
    }
    shares.push_back({.entry = std::move(entry), .inferred_ghosts = inferred});
    return patches;
  }

  void operator()(const RangeRecord& range) const {
    if (range.attributes.empty()) fail("the particles \"", name, "\" have no attribute");
    if (loading() && !range.count.set) {
      fail('"', name, "\" needs a non-const variable to load its count into");
    }
    const Layout* const layout = range.grid.layout();
    if (layout != nullptr) check_ranks(*layout);
    const bool is_species = range.kind == RecordKind::particles;
    for (const NamedAttribute& attribute : range.attributes) {
      if (is_species && attribute.name.empty()) fail("an attribute of \"", name, "\" has no name");
      const ViewHandle& view = attribute.attribute.view();
      const Descriptor array = view.describe();
      view.check_access(device, array, loading());
      if (array.row_bytes() == 0) fail("a particle has no element in ", view.name());
      const std::int64_t count = loading() ? 0 : range.count.get();
      if (count < 0 || count > array.extents[0]) {
        fail("cannot save ", count, is_species ? " particles: " : " elements: ", view.name(),
             " has ", array.extents[0], why_a_view_is_short);
      }
      const Entry entry{is_species ? name + '/' + attribute.name : name,
                        range.kind,
                        side_by_side(array.element, array.row_bytes() / array.element.bytes()),
                        {count},
                        is_species ? name : ""};
      shares.push_back({.entry = entry, .layout = layout, .range = &range, .attribute = &view});
    }
  }

  void check_ranks(const Layout& layout) const {
    if (layout.comm().size() != comm.size() || !has_next_rank(layout.comm(), comm)) {
      fail('"', name, "\" is decomposed over other ranks than the communicator's");
    }
  }

  ElementType side_by_side(ElementType element, std::int64_t count) const {
    if (count > max_element_bytes / element.bytes()) {
      fail("an element of \"", name, "\" takes ", count * element.bytes(), " bytes; the limit is ",
           max_element_bytes);
    }
    element.components *= static_cast<std::uint32_t>(count);
    return element;
  }
};

}  // namespace

Descriptor Share::rows() const {
  if (attribute != nullptr) return attribute->describe();
  if (archive != nullptr) return archive->archive->describe(false);
  const std::span<const std::byte> bytes = value->bytes();
  return Tile{range_box(0, std::ssize(bytes) / entry.element.bytes())}.image(bytes.data(),
                                                                             entry.element);
}

Descriptor Share::cells(const Part& part, const Box3& box, std::int64_t component) const {
  Descriptor array =
      is_field() ? part.patch.cells(box)
                 : detail::rows(part.patch.array, box.lo[0] - part.patch.origin[0], box.extent(0));
  if (component == Supply::all_components) return array;
  array.data += component % array.element.components * array.element.scalar_bytes;
  component /= array.element.components;
  array.element.components = 1;
  for (int axis = array.rank - 1; axis >= (is_field() ? Patch::component_axis : 1); --axis) {
    const std::int64_t extent = array.extents[axis];
    array.narrow(axis, component % extent, 1);
    component /= extent;
  }
  return array;
}

Descriptor Share::in_tile(Descriptor cells, const Tile& tile, const std::byte* data,
                          const Box3& box) const {
  const Box3 local = shifted(box, -tile.box.lo);
  if (!is_field()) {
    return detail::rows(dense(cells, const_cast<std::byte*>(data)), local.lo[0], local.extent(0));
  }
  ElementType whole = cells.element;
  whole.components *= cells.extents[Patch::component_axis];
  const Descriptor image = within(tile.image(data, whole), local);
  cells.data = image.data;
  std::copy_n(image.strides.begin(), 3, cells.strides.begin());
  cells.strides[Patch::component_axis] = cells.element.bytes();
  return cells;
}

void check_own_variables(std::span<const Record> records) {
  std::map<std::pair<const void*, std::uint64_t>, std::pair<const Record*, Variable>> seen;
  for (const Record& record : records) {
    for (const Variable& variable : record.variables()) {
      const auto [entry, is_new] =
          seen.try_emplace({variable.address, variable.kind}, &record, variable);
      const auto& [first, earlier] = entry->second;
      if (is_new || !earlier.is_reused_in(variable)) continue;
      if (first == &record)
        fail("the attributes of \"", record.name(), '"', why_a_variable_is_reused);
      fail("the records \"", first->name(), "\" and \"", record.name(), '"',
           why_a_variable_is_reused);
    }
  }
}

std::vector<Share> shares_of(const Device& device, const Communicator& comm,
                             std::span<const Record> records, Purpose purpose) {
  check_own_variables(records);
  std::vector<Share> shares;
  for (const Record& record : records) {
    if (record.name().empty()) fail("a record has no name");
    std::visit(Collector{device, comm, purpose, record.name(), shares}, record.content());
  }
  return shares;
}

InferredGhosts ghosts_of(const Share& share) {
  return {concat("the View of \"", share.entry.name, '"'), share.inferred_ghosts};
}

}  // namespace haloark::detail
