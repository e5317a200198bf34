#include "haloark/archive/storage.hpp"

#include "haloark/core/fail.hpp"

namespace haloark::detail {

void ArchiveStorage::reserve(const Device& device, std::size_t capacity) {
  if (capacity <= bytes.size()) return;
  Buffer larger(memory, capacity);
  if (bytes.size() > 0) {
    detail::transfer(device, Label::grow,
                     byte_piece(larger.data(), bytes.data(), static_cast<std::int64_t>(written)));
    device.fence();  // the old bytes are about to be freed
  }
  bytes = std::move(larger);
}

void ArchiveStorage::check_reachable(const Device& device) const {
  if (!device.reaches(memory.place())) {
    fail("the Archive is in ", memory.name(), " memory, which the execution space ", device.name(),
         " cannot reach");
  }
}

void ArchiveStorage::refuse_in_flight() const {
  fail("the Archive is being ", receiving ? "received" : "sent", ": finish that first");
}

}  // namespace haloark::detail
