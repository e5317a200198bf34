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
    if (comm.rank() == 0) share.box = share.entry.box();
  }

  void operator()(const FieldRecord& record) const {
    const Layout& layout = *record.layout;
    int likeness = MPI_UNEQUAL;
    MPI_Comm_compare(layout.comm().handle(), comm.handle(), &likeness);
    if (likeness == MPI_UNEQUAL) {
      fail("the field \"", name, "\" is decomposed over other ranks than the communicator's");
    }
    Share& share = add_view(record.field.view(), name, Kind::field);
    const Descriptor array = share.view->describe();
    const int dimensions = layout.grid().dimensions;
    share.box = layout.owned();
    share.entry.element = array.element;
    share.entry.shape.assign(layout.grid().cells.begin(), layout.grid().cells.begin() + dimensions);

    bool fits = array.rank == dimensions;
    for (int axis = 0; axis < dimensions && !share.box.empty(); ++axis) {
      const std::int64_t ghosts = array.extents[axis] - share.box.extent(axis);
      fits &= ghosts >= 0 && ghosts % 2 == 0;
      share.origin[axis] = share.box.lo[axis] - ghosts / 2;
    }
    if (!fits) {
      fail("the field \"", name, "\" is in ", share.view->name(), ", which is ",
           shape_text(array.extents, array.rank), "; it must hold ",
           shape_text(share.box.hi - share.box.lo, dimensions),
           " cells, with as many ghost layers below as above");
    }
  }

  void operator()(const SpeciesRecord& species) const {
    check_name(name);
    if (species.attributes.empty()) fail("the particles \"", name, "\" have no attribute");
    if (purpose == Purpose::load && !species.set_count) {
      fail("the particles \"", name, "\" need a non-const variable to load their count into");
    }
    for (const NamedAttribute& attribute : species.attributes) {
      check_name(attribute.name);
      Share& share =
          add_view(attribute.attribute.view(), name + '/' + attribute.name, Kind::particles);
      const Descriptor array = share.view->describe();
      if (array.row_bytes() == 0 || array.row_bytes() > max_piece_bytes) {
        fail("a particle takes ", array.row_bytes(), " bytes in ", share.view->name(),
             "; it must take from 1 to ", max_piece_bytes);
      }
      if (purpose == Purpose::save && (species.count() < 0 || species.count() > array.extents[0])) {
        fail("cannot save ", species.count(), " particles: ", share.view->name(), " has ",
             array.extents[0]);
      }
      share.species = &species;
      share.entry.element = array.element;
      share.entry.element.components =
          static_cast<std::uint32_t>(array.row_bytes() / array.element.scalar_bytes);
      share.entry.shape = {0};
    }
  }

  Share& add_view(const ViewHandle& view, const std::string& entry_name, Kind kind) const {
    view.check_access(device, view.describe(), purpose == Purpose::load);
    Share& share = shares.emplace_back();
    share.view = &view;
    share.entry.name = entry_name;
    share.entry.kind = kind;
    return share;
  }
};

const std::string& name_of(const Share& share) { return share.entry.name; }

}  // namespace

std::vector<Share> shares_of(const Device& device, const Communicator& comm,
                             std::span<const Record> records, Purpose purpose) {
  std::vector<Share> shares;
  for (const Record& record : records) {
    std::visit(Collector{device, comm, purpose, record.name(), shares}, record.content());
  }
  for (const Share& share : shares) {
    check_name(share.entry.name);
    if (share.entry.element.bytes() > max_piece_bytes) {
      fail("an element of \"", share.entry.name, "\" takes ", share.entry.element.bytes(),
           " bytes; the limit is ", max_piece_bytes);
    }
  }
  std::ranges::sort(shares, {}, name_of);
  const auto twin = std::ranges::adjacent_find(shares, {}, name_of);
  if (twin != shares.end()) fail("two records are named \"", twin->entry.name, '"');
  return shares;
}

}  // namespace haloark::detail
