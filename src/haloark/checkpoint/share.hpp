#pragma once

#include <span>
#include <vector>

#include "haloark/checkpoint/record.hpp"
#include "haloark/io/entry.hpp"

namespace haloark::detail {

/// This rank's part of one entry of a file.
struct Share {
  Entry entry;
  Box3 box;  // global indices

  const ValueHandle* value = nullptr;  // for a value; the rest is for Views
  const ViewHandle* view = nullptr;
  Index3 origin{};                         // the global index of the View's element 0
  const SpeciesRecord* species = nullptr;  // for particles, whose shape and box are left to fill in

  /// The part of the View that holds `part` of the box.
  Descriptor cells(const Box3& part) const {
    return within(view->describe(), shifted(part, -origin), entry.axes());
  }

  void set_particles(std::int64_t first, std::int64_t count) {
    box = {{first, 0, 0}, {first + count, 1, 1}};
    origin = box.lo;
  }
};

enum class Purpose : bool { save, load };

/// Checks the records, and gives a share for each value, field and attribute, sorted by name.
std::vector<Share> shares_of(const Device& device, const Communicator& comm,
                             std::span<const Record> records, Purpose purpose);

}  // namespace haloark::detail
