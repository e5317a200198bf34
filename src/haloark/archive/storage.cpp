#include "haloark/archive/storage.hpp"

#include <utility>

#include "haloark/core/fail.hpp"

namespace haloark::detail {

ArchiveStorage::~ArchiveStorage() {
  if (!last_user_) return;
  const Device& device = last_user_->device();
  if (device.runtime_alive()) device.fence();  // a kernel may still be using the bytes
}

void ArchiveStorage::reserve(const Device& device, std::size_t capacity) {
  if (capacity > bytes.size()) move_to_new_memory(device, capacity);
}

std::shared_ptr<const void> ArchiveStorage::part_with_bytes(const Device& device) {
  if (!parted_) parted_ = std::make_shared<std::vector<Buffer>>();
  parted_->emplace_back();
  parted_->back() = move_to_new_memory(device, bytes.size());
  return sends > 1 ? parted_ : std::exchange(parted_, nullptr);
}

Buffer ArchiveStorage::move_to_new_memory(const Device& device, std::size_t capacity) {
  Buffer larger(device, memory, capacity);
  if (bytes.size() > 0) {
    detail::transfer(device, Label::grow,
                     byte_piece(larger.data(), bytes.data(), static_cast<std::int64_t>(written)));
    device.fence();  // the old bytes are about to be freed
  }
  return std::exchange(bytes, std::move(larger));
}

void ArchiveStorage::use_on(const Execution& exec) {
  const Device& device = exec.device();
  if (!device.reaches(memory.place())) {
    fail("the Archive is in ", memory.name(), " memory, which the execution space ", device.name(),
         " cannot reach");
  }
  if (device.is_host()) return;
  const int gpu = device.gpu_index();
  if (bytes.size() > 0 && bytes.gpu_index() != gpu && memory.place() == Place::device) {
    fail("the Archive's bytes are on GPU ", bytes.gpu_index(),
         " of this process, and the execution space runs on GPU ", gpu);
  }
  // Kept only where needed, since a caller may destroy a CUDA stream before the Archive.
  if (!device.release_waits()) last_user_ = exec;
}

void ArchiveStorage::refuse_in_flight() const {
  fail("the Archive is being ", receiving ? "received" : "sent", ": finish that first");
}

}  // namespace haloark::detail
