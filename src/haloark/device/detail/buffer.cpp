#include "haloark/device/detail/buffer.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

Buffer::Buffer(const Executor& executor, const Memory& memory, std::size_t bytes)
    : memory_(&memory), size_(bytes), gpu_index_(executor.gpu_index()) {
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

bool Buffer::make_room(const Executor& executor, const Memory& memory, std::size_t bytes,
                       std::size_t spare) {
  if (bytes <= size_) return false;
  if (data_ != nullptr) executor.fence();
  *this = {};  // first, so that the old and the new need not fit together
  *this = Buffer(executor, memory, bytes + spare);
  return true;
}

void MirroredBuffer::make_room(const Executor& executor, std::size_t bytes, std::size_t spare) {
  pinned_.make_room(executor, executor.staging_memory(), bytes, spare);
  if (!executor.is_host()) resident_.make_room(executor, executor.memory(), pinned_.size());
}

void MirroredBuffer::to_device(const Executor& executor, std::size_t bytes) const {
  if (!executor.is_host() && bytes > 0) executor.upload(resident_.data(), pinned_.data(), bytes);
}

void MirroredBuffer::to_host(const Executor& executor, std::size_t bytes) const {
  if (!executor.is_host() && bytes > 0) executor.download(pinned_.data(), resident_.data(), bytes);
}

Buffer buffer_holding(const Executor& executor, std::span<const std::byte> bytes) {
  Buffer buffer(executor, executor.memory(), bytes.size());
  if (executor.is_host() || bytes.empty()) {
    std::ranges::copy(bytes, buffer.data());
    return buffer;
  }
  const Buffer pinned(executor, executor.staging_memory(), bytes.size());
  std::ranges::copy(bytes, pinned.data());
  executor.upload(buffer.data(), pinned.data(), bytes.size());
  executor.fence();  // `pinned` is about to be freed
  return buffer;
}

}  // namespace haloark::detail
