#include "haloark/compat/detail/fixed_archive.hpp"

#include <algorithm>

#include "haloark/archive/detail/packing.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

FixedArchive::FixedArchive(const Memory& memory, std::size_t capacity) : storage_(memory) {
  reallocate(capacity);
}

void FixedArchive::reserve(std::size_t bytes) {
  storage_.core.seek(Direction::pack, capacity());
  storage_.reserve(storage_.memory.default_execution().executor(), bytes);
}

void FixedArchive::reallocate(std::size_t bytes) {
  ArchiveCore fresh;
  fresh.make_room(storage_.memory.default_execution().executor(), storage_.memory, bytes);
  fresh.seek(Direction::unpack, storage_.core.cursor(Direction::unpack));
  storage_.core = std::move(fresh);
}

void FixedArchive::prepare_to_pack(const Attribute& view, std::size_t n) {
  const auto element_bytes = static_cast<std::size_t>(view.view().describe().element.bytes());
  // `reallocate` can leave a cursor beyond the end.
  if (written_ > capacity() || n > (capacity() - written_) / element_bytes) {
    fail("cannot serialize ", n, " elements of ", element_bytes, " bytes of ", view.view().name(),
         ": the Archive holds ", written_, " of its ", capacity(),
         " bytes, and does not grow by itself");
  }
  storage_.core.seek(Direction::pack, written_);
}

void FixedArchive::serialize(const Attribute& view, std::size_t n) {
  prepare_to_pack(view, n);
  transfer_range(storage_, Direction::pack, storage_.memory.default_execution(), Wait::yes,
                 {&view, 1}, 0, n);
  written_ = storage_.core.size();
}

void FixedArchive::serialize(const Execution& exec, const Attribute& view, const Indices& indices,
                             std::size_t n) {
  prepare_to_pack(view, n);
  transfer_listed(storage_, Direction::pack, exec, Wait::yes, {&view, 1}, indices.view(), n);
  written_ = storage_.core.size();
}

void FixedArchive::deserialize(const Attribute& view, std::size_t offset, std::size_t n) {
  ArchiveCore& core = storage_.core;
  core.seek(Direction::pack, std::max(capacity(), core.cursor(Direction::unpack)));
  transfer_range(storage_, Direction::unpack, storage_.memory.default_execution(), Wait::yes,
                 {&view, 1}, offset, n);
}

}  // namespace haloark::detail
