#pragma once

#include <cstddef>
#include <span>

#include "haloark/checkpoint/share.hpp"
#include "haloark/device/buffer.hpp"

namespace haloark::detail {

/// The buffers through which pieces stream between Views and a file.
class Conduit {
 public:
  explicit Conduit(const Device& device) : device_(device) {}

  /// The elements of `array`, dense and in host memory.
  std::span<const std::byte> pack(const Descriptor& array, Order order);

  /// Host memory for the next piece that is read.
  std::span<std::byte> inbox(std::size_t bytes);
  /// Copies from the inbox, which holds the cells of `stored`, what `share` wants of them.
  void unpack(const Share& share, const Box3& stored, Order order);

 private:
  /// Where kernels find the piece: the inbox itself, on a host.
  std::byte* on_device(std::size_t bytes);

  const Device& device_;
  Buffer host_buffer_;
  Buffer device_buffer_;
};

}  // namespace haloark::detail
