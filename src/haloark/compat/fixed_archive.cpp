#include "haloark/compat/fixed_archive.hpp"

#include <algorithm>

#include "haloark/archive/packing.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {

FixedArchive::FixedArchive(const Memory& memory, std::size_t capacity) : storage_(memory) {
  reallocate(capacity);
}

void FixedArchive::reserve(std::size_t bytes) {
  storage_.written = capacity();
  storage_.reserve(storage_.memory.default_execution().device(), bytes);
}

void FixedArchive::reallocate(std::size_t bytes) {
  storage_.bytes = Buffer(storage_.memory.default_execution().device(), storage_.memory, bytes);
}

template <class Selection>
void FixedArchive::pack(const Execution& exec, const Attribute& view, const Selection& selection) {
  const auto element_bytes = static_cast<std::size_t>(view.view().describe().element.bytes());
  // `reallocate` can leave a cursor beyond the end.
  if (written_ > capacity() || selection.count > (capacity() - written_) / element_bytes) {
    fail("cannot serialize ", selection.count, " elements of ", element_bytes, " bytes of ",
         view.view().name(), ": the Archive holds ", written_, " of its ", capacity(),
         " bytes, and does not grow by itself");
  }
  storage_.written = written_;
  move_elements<Direction::pack>(storage_, exec, {&view, 1}, selection, Wait::yes);
  written_ = storage_.written;
}

void FixedArchive::serialize(const Attribute& view, std::size_t n) {
  pack(storage_.memory.default_execution(), view, RangeSelection{0, n});
}

void FixedArchive::serialize(const Execution& exec, const Attribute& view, const Indices& indices,
                             std::size_t n) {
  pack(exec, view, ListSelection{indices.view(), n});
}

void FixedArchive::deserialize(const Attribute& view, std::size_t offset, std::size_t n) {
  storage_.written = std::max(capacity(), storage_.read);
  move_elements<Direction::unpack>(storage_, storage_.memory.default_execution(), {&view, 1},
                                   RangeSelection{offset, n}, Wait::yes);
}

}  // namespace haloark::detail
