#pragma once

#include <cstddef>
#include <span>

#include "haloark/device/buffer.hpp"
#include "haloark/io/share.hpp"

namespace haloark::detail {

/// The buffers through which tiles stream between the caller's data and host memory. A tile holds
/// one component of the share's elements, or with Supply::all_components the whole of them.
class Conduit {
 public:
  explicit Conduit(const Device& device) : device_(device) {}

  /// The bytes of a tile that lies in one part, as Supply::fetch gives them.
  std::span<const std::byte> pack(const Share& share, const Tile& tile, std::int64_t component,
                                  std::byte* into);

  /// Where to put a tile that is read.
  std::byte* place(const Share& share, const Tile& tile, std::int64_t component);
  /// Gives each part what it wants of the tile that was placed last.
  void unpack(const Share& share, const Tile& tile, std::int64_t component);

 private:
  bool host_reads(const Share& share) const;
  /// Where the caller's own memory has the tile's bytes, if it has them so, and only once.
  std::byte* in_place(const Share& share, const Tile& tile, std::int64_t component) const;
  std::byte* on_host(std::size_t bytes);
  std::byte* on_device(std::size_t bytes);
  void move(const Share& share, const Tile& tile, std::int64_t component, std::byte* packed,
            Label label) const;

  const Device& device_;
  Buffer host_buffer_;
  Buffer device_buffer_;
};

}  // namespace haloark::detail
