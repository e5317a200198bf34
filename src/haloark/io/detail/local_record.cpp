#include "haloark/io/detail/local_record.hpp"

#include <algorithm>
#include <map>

#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/data_provider.hpp"
#include "haloark/io/detail/saved_points.hpp"

namespace haloark::detail {
namespace {

/// The layers of `ghosts` that lie beyond a wall.
Widths beyond_walls(const Grid& grid, Widths ghosts) {
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis]) ghosts.lower[axis] = ghosts.upper[axis] = 0;
  }
  return ghosts;
}

/// A Vector's components count as the last index. Empty unless several indices have several values.
std::vector<std::int64_t> component_shape_of(const StridedArray& array) {
  std::vector<std::int64_t> shape(&array.extents[Patch::component_axis],
                                  array.extents.data() + array.rank);
  shape.push_back(array.element.components);
  std::erase(shape, 1);
  if (shape.size() == 1) shape.clear();
  return shape;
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

/// Turns each kind of Record into LocalRecords.
struct Collector {
  const Execution& exec;
  const Communicator& comm;
  Direction direction;
  const std::string& name;
  std::vector<LocalRecord>& locals;
  const Executor& executor = exec.executor();

  bool loading() const { return direction == Direction::unpack; }

  void operator()(const ValueRecord& record) const {
    const ValueHandle& value = *record.value;
    if (!loading() && record.writer) fail("a writer is named for \"", name, "\", which is saved");
    if (loading() && !value.is_variable()) {
      if (value.archive() != nullptr)
        fail("the Archive \"", name, "\" is const and cannot be loaded");
      fail("the value \"", name, "\" needs a non-const variable to load into");
    }
    LocalRecord& local = locals.emplace_back();
    if (value.is_object()) {
      local.object = std::make_shared<BasicArchive>(executor.memory());
      if (!loading()) write_object(value, local);
    } else {
      local.significant = value.significant();
    }
    const BasicArchive* const archive = value.is_object() ? local.object.get() : value.archive();
    local.entry = archive != nullptr ? entry_of(*archive) : value.plain_entry().value_or(Entry{});
    local.entry.name = name;
    local.entry.per_rank = record.per_rank;
    local.entry.element = side_by_side(local.entry.element, 1);
  }

  void write_object(const ValueHandle& value, LocalRecord& local) const {
    const auto cause = failure_of([&] {
      ObjectWriter writer(local.object->storage(), exec, &local.significant);
      value.write(writer);
      writer.finish(Wait::no);
    });
    if (cause) fail("cannot save \"", name, "\": ", *cause);
  }

  Entry entry_of(const BasicArchive& archive) const {
    const StridedArray bytes = archive.describe(loading());
    if (bytes.place != Place::host && !executor.reaches(bytes.place)) {
      fail("the Archive \"", name, "\" is in device memory, which the execution space ",
           executor.name(), " cannot reach");
    }
    return {name, RecordKind::archive, {}, {bytes.extents[0]}};
  }

  void operator()(const FieldRecord& record) const {
    const DecompositionImpl& decomposition = *record.grid.impl();
    const Grid& grid = decomposition.grid();
    check_grid(decomposition);
    if (record.ghosts) check_widths(grid, *record.ghosts);
    const Widths ghosts = record.ghosts.value_or(Widths{});
    const std::vector<Patch> patches =
        add_field(record.field,
                  decomposition.block_set(record.halo != nullptr ? *record.halo : record.ghosts));
    LocalRecord& local = locals.back();
    local.decomposition = &decomposition;
    Entry& entry = local.entry;
    entry.walls = beyond_walls(grid, ghosts);
    const Box3 all = grown(grid.all_points(entry.centring), entry.walls);
    for (int axis = 0; axis < grid.dimensions; ++axis) entry.shape[axis] = all.extent(axis);

    entry.has_gaps = decomposition.partition().has_gaps();

    const Topology topology(decomposition.partition());
    SavedPoints saved(decomposition.partition(), entry);
    for (int number = 0; number < std::ssize(patches); ++number) {
      const Patch& patch = patches[number];
      const Box3& block = decomposition.blocks()[number];
      if (patch.empty()) continue;
      const auto add = [&](const Box3& box, const Index3& shift = {}) {
        local.patches.push_back({patch.array, patch.origin + shift, box});
      };
      if (!loading()) {
        for (const auto& [box, shift] : saved.of({decomposition.comm().rank(), number, block}))
          add(box, shift);
        continue;
      }
      add(grid.held_points(block, entry.centring));
      const Regions regions(topology, 0, block, ghosts, entry.centring);
      for (const Wall<3>& wall : regions.walls()) add(shifted(wall.box, regions.ghosted().lo));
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
    if (!patch.empty()) locals.back().patches.push_back(patch);
  }

  std::vector<Patch> add_field(const Field& field, const BlockSet& set) const {
    std::vector<Patch> patches;
    const Index3 inferred = append_patches(field, set, executor, loading(), patches);
    Entry entry{name, RecordKind::field, {.components = 0}};
    entry.shape.resize(set.grid.dimensions);
    for (int axis = 0; axis < entry.axes(); ++axis) {
      entry.centring.nodal[axis] = field.options().centring.nodal[axis];
    }
    for (const Patch& patch : patches) {
      if (patch.empty()) continue;
      entry.element = side_by_side(patch.array.element, patch.components());
      entry.component_shape = component_shape_of(patch.array);
    }
    locals.push_back({.entry = std::move(entry), .inferred_ghosts = inferred});
    return patches;
  }

  void operator()(const RangeRecord& range) const {
    if (range.attributes.empty()) fail("the particles \"", name, "\" have no attribute");
    if (loading() && !range.count.set) {
      fail('"', name, "\" needs a non-const variable to load its count into");
    }
    const DecompositionImpl* const decomposition = range.grid.impl();
    if (decomposition != nullptr) check_grid(*decomposition);
    const bool is_species = range.kind == RecordKind::particles;
    for (std::size_t number = 0; const NamedAttribute& attribute : range.attributes) {
      if (is_species && attribute.name.empty()) fail("an attribute of \"", name, "\" has no name");
      const ViewHandle& view = attribute.attribute.view();
      if (attribute.attribute.role().kind == Role::Kind::local_cell) {
        fail(view.name(),
             " is passed `as_local_cell`, but a file's particles may be loaded into "
             "other blocks: add each block's corner, and save cells from the grid's origin");
      }
      const StridedArray array = view.describe();
      view.check_access(executor, array, loading());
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
      locals.push_back({.entry = entry, .attribute = number++, .decomposition = decomposition});
    }
  }

  void check_grid(const DecompositionImpl& decomposition) const {
    if (decomposition.comm().size() != comm.size() || !has_next_rank(decomposition.comm(), comm)) {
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

void add_constants(const Record& species, std::vector<LocalRecord>& locals) {
  for (const auto& [attribute, type, bytes] : species.description().constants) {
    locals.push_back(locals.back());
    LocalRecord& local = locals.back();
    local.entry.name = species.name() + '/' + attribute;
    local.entry.element = type;
    local.entry.constant = bytes;
  }
}

void describe(const Record& record, LocalRecord& local) {
  const Grid* const grid = local.decomposition != nullptr ? &local.decomposition->grid() : nullptr;
  if (const auto cause = failure_of(
          [&] { local.entry.metadata = record.description().metadata_of(local.entry, grid); }))
    fail("cannot save \"", record.name(), "\": ", *cause);
}

}  // namespace

StridedArray LocalRecord::rows() const {
  if (!entry.constant.empty()) {
    const StridedArray shape{.extents = StridedArray::shape(entry.shape[0]),
                             .element = entry.element};
    return repeated(shape, const_cast<std::byte*>(entry.constant.data()));
  }
  if (is_range()) return view().describe();
  if (entry.kind == RecordKind::archive) return archive().describe(false);
  const std::span<const std::byte> bytes = value().value->bytes();
  return Tile{range_box(0, std::ssize(bytes) / entry.element.bytes())}.array(bytes.data(),
                                                                             entry.element);
}

StridedArray LocalRecord::component_of(const Patch& patch, std::int64_t component) const {
  StridedArray array = patch.array;
  if (component == DataProvider::all_components) return array;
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

std::vector<LocalRecord> local_records(const Execution& exec, const Communicator& comm,
                                       std::span<const Record> records, Direction direction) {
  check_own_variables(records);
  std::vector<LocalRecord> locals;
  for (const Record& record : records) {
    if (record.name().empty()) fail("a record has no name");
    const std::size_t first = locals.size();
    std::visit(Collector{exec, comm, direction, record.name(), locals}, record.content());
    if (direction == Direction::pack) add_constants(record, locals);
    for (LocalRecord& local : std::span(locals).subspan(first)) {
      local.content = &record.content();
      if (direction == Direction::pack) describe(record, local);
    }
  }
  return locals;
}

InferredGhosts ghosts_of(const LocalRecord& local) {
  return {concat("the View of \"", local.entry.name, '"'), local.inferred_ghosts};
}

}  // namespace haloark::detail
