#include "haloark/checkpoint/share.hpp"

#include <algorithm>

#include "haloark/checkpoint/format.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

/// Turns each kind of record into shares.
struct Collector {
  const Device& device;
  const Communicator& comm;
  Purpose purpose;
  const std::string& name;
  std::vector<Share>& shares;

  void operator()(const ValueRecord& record) const {
    if (purpose == Purpose::load && !record.value->is_variable()) {
      fail("the value \"", name, "\" needs a non-const variable to load into");
    }
    Share& share = shares.emplace_back();
    share.value = record.value.get();
    share.entry = record.value->entry();
    share.entry.name = name;
    share.entry.element = side_by_side(share.entry.element, 1);
    if (comm.rank() == 0) share.parts = {{share.entry.box()}};
  }

  void operator()(const FieldRecord& record) const {
    const Layout& layout = *record.layout;
    int likeness = MPI_UNEQUAL;
    MPI_Comm_compare(layout.comm().handle(), comm.handle(), &likeness);
    if (likeness == MPI_UNEQUAL) {
      fail("the field \"", name, "\" is decomposed over other ranks than the communicator's");
    }
    const Grid& grid = layout.grid();
    const Centring& centring = record.field.options().centring;
    std::vector<Patch> patches;
    locate(record.field, {grid, layout.blocks()}, device, purpose == Purpose::load, patches);

    Share& share = shares.emplace_back();
    const Box3 all = grid.all_points(centring);
    share.entry = {.name = name,
                   .kind = Kind::field,
                   .element = {.components = 0},
                   .shape = {all.hi.begin(), all.hi.begin() + grid.dimensions}};
    for (int axis = 0; axis < grid.dimensions; ++axis)
      share.entry.centring.nodal[axis] = centring.nodal[axis];
    for (std::size_t block = 0; block < patches.size(); ++block) {
      const Patch& patch = patches[block];
      if (patch.empty()) continue;
      share.entry.element = side_by_side(patch.array.element, patch.components());
      if (purpose == Purpose::save) {
        share.parts.push_back({grid.owned_points(layout.blocks()[block], centring), patch});
        continue;
      }
      // The last points along a periodic nodal axis are copies of the first.
      const Box3 held = grid.held_points(layout.blocks()[block], centring);
      for_each_index({{}, {2, 2, 2}}, [&](const Index3& image) {
        const Index3 shift = -image * all.hi;
        const Box3 box = intersection(shifted(held, shift), all);
        if (!box.empty()) share.parts.push_back({box, {patch.array, patch.origin + shift}});
      });
    }
  }

  ElementType side_by_side(ElementType element, std::int64_t count) const {
    if (count > max_piece_bytes / element.bytes()) {
      fail("an element of \"", name, "\" takes ", count * element.bytes(), " bytes; the limit is ",
           max_piece_bytes);
    }
    element.components *= static_cast<std::uint32_t>(count);
    return element;
  }

  void operator()(const SpeciesRecord& species) const {
    check_name(name);
    if (species.attributes.empty()) fail("the particles \"", name, "\" have no attribute");
    if (purpose == Purpose::load && !species.set_count) {
      fail("the particles \"", name, "\" need a non-const variable to load their count into");
    }
    for (const NamedAttribute& attribute : species.attributes) {
      check_name(attribute.name);
      const ViewHandle& view = attribute.attribute.view();
      const Descriptor array = view.describe();
      view.check_access(device, array, purpose == Purpose::load);
      if (array.row_bytes() == 0) fail("a particle has no element in ", view.name());
      if (purpose == Purpose::save && (species.count() < 0 || species.count() > array.extents[0])) {
        fail("cannot save ", species.count(), " particles: ", view.name(), " has ",
             array.extents[0]);
      }
      const ElementType element =
          side_by_side(array.element, array.row_bytes() / array.element.bytes());
      shares.push_back({.entry = {name + '/' + attribute.name, Kind::particles, element, {0}},
                        .parts = {},
                        .attribute = &view,
                        .species = &species});
    }
  }
};

const std::string& name_of(const Share& share) { return share.entry.name; }

}  // namespace

Descriptor Share::in_piece(Descriptor cells, std::byte* data, const Box3& stored,
                           bool first_fastest, const Box3& box) const {
  const Box3 local = shifted(box, -stored.lo);
  if (attribute != nullptr) return rows(dense(cells, data), local.lo[0], local.extent(0));
  for (int axis = 0; axis < 3; ++axis) cells.extents[axis] = stored.extent(axis);
  return within(dense_cells(cells, data, {first_fastest}), local);
}

std::int64_t Share::size() const {
  std::int64_t elements = 0;
  for (const Part& part : parts) elements += part.box.size();
  return elements;
}

std::vector<Share> shares_of(const Device& device, const Communicator& comm,
                             std::span<const Record> records, Purpose purpose) {
  std::vector<Share> shares;
  for (const Record& record : records) {
    std::visit(Collector{device, comm, purpose, record.name(), shares}, record.content());
  }
  for (const Share& share : shares) check_name(share.entry.name);
  std::ranges::sort(shares, {}, name_of);
  const auto twin = std::ranges::adjacent_find(shares, {}, name_of);
  if (twin != shares.end()) fail("two records are named \"", twin->entry.name, '"');
  return shares;
}

}  // namespace haloark::detail
