#include "haloark/device/buffer.hpp"

#include "haloark/core/fail.hpp"

namespace haloark::detail {

Buffer::Buffer(const Memory& memory, std::size_t bytes) : memory_(&memory), size_(bytes) {
  if (bytes > max_buffer_bytes) {
    fail("cannot allocate ", bytes, " bytes: the limit is ", max_buffer_bytes);
  }
  if (bytes == 0) return;
  try {
    data_ = memory.allocate(bytes);
  } catch (const std::exception& error) {
    fail("cannot allocate ", bytes, " bytes in ", memory.name(), " memory: ", error.what());
  }
}

bool Buffer::make_room(const Device& device, const Memory& memory, std::size_t bytes,
                       std::size_t spare) {
  if (bytes <= size_) return false;
  if (data_ != nullptr) device.fence();
  *this = {};  // first, so that the old and the new need not fit together
  *this = Buffer(memory, bytes + spare);
  return true;
}

Buffer buffer_holding(const Device& device, std::span<const std::byte> bytes) {
  Buffer buffer(device.memory(), bytes.size());
  if (bytes.empty()) return buffer;
  device.upload(buffer.data(), bytes.data(), bytes.size());
  device.fence();  // the host's bytes may end as soon as we return
  return buffer;
}

}  // namespace haloark::detail
