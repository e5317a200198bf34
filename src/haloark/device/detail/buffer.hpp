#pragma once

#include <cstddef>
#include <memory>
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

/// Bytes that both the host and kernels work on. For a device they are there twice, once pinned.
/// Copies between the two are queued, and the host leaves its side alone until a fence.
class MirroredBuffer {
 public:
  /// As Buffer::make_room.
  void make_room(const Executor& executor, std::size_t bytes, std::size_t spare = 0);

  std::size_t size() const { return pinned_.size(); }

  template <class T>
  T* on_host() const {
    return pinned_.as<T>();
  }
  template <class T>
  T* on_device() const {
    return (resident_.data() != nullptr ? resident_ : pinned_).as<T>();
  }

  /// Copies the first bytes.
  void to_device(const Executor& executor, std::size_t bytes) const;
  void to_host(const Executor& executor, std::size_t bytes) const;

  /// Makes room for the entries, sends them to the device, and gives their address there.
  template <class T>
  T* assign(const Executor& executor, std::span<const T> entries) {
    make_room(executor, entries.size_bytes(), pinned_.size() / 2);
    std::uninitialized_copy(entries.begin(), entries.end(), on_host<T>());
    to_device(executor, entries.size_bytes());
    return on_device<T>();
  }

 private:
  Buffer pinned_;
  Buffer resident_;
};

/// A copy of host bytes in device memory, finished on return.
Buffer buffer_holding(const Executor& executor, std::span<const std::byte> bytes);

}  // namespace haloark::detail
