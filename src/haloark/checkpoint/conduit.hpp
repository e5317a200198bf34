#pragma once

#include <cstddef>
#include <span>

#include "haloark/checkpoint/format.hpp"
#include "haloark/checkpoint/share.hpp"
#include "haloark/device/buffer.hpp"

namespace haloark::detail {

/// The buffers through which pieces stream between Views and a file.
class Conduit {
 public:
  explicit Conduit(const Device& device) : device_(device) {}

  /// The bytes of a piece that lies in one part of `share`, in host memory.
  std::span<const std::byte> pack(const Share& share, const StoredPiece& piece);

  /// Host memory for the next piece that is read.
  std::span<std::byte> inbox(std::size_t bytes);
  /// Copies from the inbox, which holds `piece`, what `share` wants of it.
  void unpack(const Share& share, const StoredPiece& piece);

 private:
  /// Where kernels find the piece: the inbox itself, on a host.
  std::byte* on_device(std::size_t bytes);
  void move(const Share& share, const StoredPiece& piece, std::byte* packed, Label label) const;

  const Device& device_;
  Buffer host_buffer_;
  Buffer device_buffer_;
};

}  // namespace haloark::detail
