#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// No buffer is larger, which keeps every sum of two sizes from overflowing.
inline constexpr std::size_t max_buffer_bytes = std::size_t{1} << 60U;

/// Owns uninitialised bytes in one memory space.
class Buffer {
 public:
  Buffer() = default;
  /// Allocates on the GPU that `executor` runs on.
  Buffer(const Executor& executor, const Memory& memory, std::size_t bytes);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) memory_->release(gpu_index_, data_, size_);
  }

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  int gpu_index() const { return gpu_index_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

  /// Makes room for `bytes`, with `spare` more if it has to grow, and says whether it grew. Growing
  /// drops the contents, once `executor` has finished with them.
  bool make_room(const Executor& executor, const Memory& memory, std::size_t bytes,
                 std::size_t spare = 0);

 private:
  void swap(Buffer& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(gpu_index_, other.gpu_index_);
  }

  const Memory* memory_ = nullptr;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  int gpu_index_ = 0;
};

/// A copy of host bytes in device memory, finished on return.
Buffer buffer_holding(const Executor& executor, std::span<const std::byte> bytes);

}  // namespace haloark::detail
