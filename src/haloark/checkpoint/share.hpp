#pragma once

#include <span>
#include <vector>

#include "haloark/checkpoint/record.hpp"
#include "haloark/grid/patch.hpp"
#include "haloark/io/entry.hpp"

namespace haloark::detail {

/// What this rank saves or loads of one entry of a file.
struct Share {
  struct Part {
    Box3 box;       // in the entry
    Patch patch{};  // for a field
  };

  Entry entry;
  std::vector<Part> parts;  // a value and a particle attribute have one

  const ValueHandle* value = nullptr;
  const ViewHandle* attribute = nullptr;
  const SpeciesRecord* species = nullptr;  // its shape and part are left to fill in

  /// The elements of the View that hold `box` of a part.
  Descriptor cells(const Part& part, const Box3& box) const {
    if (attribute == nullptr) return part.patch.cells(box);
    return rows(attribute->describe(), box.lo[0] - part.box.lo[0], box.extent(0));
  }

  /// The elements like `cells` in a piece at `data`, which holds `stored`, that lie in `box`.
  Descriptor in_piece(Descriptor cells, std::byte* data, const Box3& stored, bool first_fastest,
                      const Box3& box) const;

  void set_particles(std::int64_t first, std::int64_t count) {
    parts = {{{{first, 0, 0}, {first + count, 1, 1}}}};
  }
  std::int64_t size() const;
};

enum class Purpose : bool { save, load };

/// Checks the records, and gives a share for each value, field and attribute, sorted by name. A
/// field of which this rank holds nothing has no parts, and an element of no components.
std::vector<Share> shares_of(const Device& device, const Communicator& comm,
                             std::span<const Record> records, Purpose purpose);

}  // namespace haloark::detail
