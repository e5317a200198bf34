#include "haloark/device/buffer.hpp"

#include <algorithm>

#include "haloark/core/fail.hpp"

namespace haloark::detail {

Buffer::Buffer(const Device& device, const Memory& memory, std::size_t bytes)
    : memory_(&memory), size_(bytes), gpu_index_(device.gpu_index()) {
  if (bytes > max_buffer_bytes) {
    fail("cannot allocate ", bytes, " bytes: the limit is ", max_buffer_bytes);
  }
  if (bytes == 0) return;
  try {
    data_ = memory.allocate(gpu_index_, bytes);
  } catch (const std::exception& error) {
    fail("cannot allocate ", bytes, " bytes in ", memory.name(), " memory: ", error.what());
  }
}

bool Buffer::make_room(const Device& device, const Memory& memory, std::size_t bytes,
                       std::size_t spare) {
  if (bytes <= size_) return false;
  if (data_ != nullptr) device.fence();
  *this = {};  // first, so that the old and the new need not fit together
  *this = Buffer(device, memory, bytes + spare);
  return true;
}

Buffer buffer_holding(const Device& device, std::span<const std::byte> bytes, Buffer& pinned) {
  Buffer buffer(device, device.memory(), bytes.size());
  if (device.is_host() || bytes.empty()) {
    std::ranges::copy(bytes, buffer.data());
    return buffer;
  }
  if (bytes.size() > pinned.size())
    pinned = Buffer(device, device.staging_memory(), bytes.size() + bytes.size() / 4);
  std::ranges::copy(bytes, pinned.data());
  device.upload(buffer.data(), pinned.data(), bytes.size());
  device.fence();  // `pinned` may be reused or freed as soon as we return
  return buffer;
}

}  // namespace haloark::detail
