#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/device/attribute.hpp"

namespace haloark::detail {

/// The layout of one travelling particle: its attributes side by side, widest word first. Messages
/// are arrays of these, so one piece an attribute packs for any number of peers.
class Parcel {
 public:
  void lay_out(std::span<const Attribute> attributes);

  std::size_t bytes() const { return bytes_; }
  /// Equal on two ranks if their attributes have the same types and shapes.
  std::uint64_t signature() const { return signature_; }

  /// Attribute number `i`, shaped like `array`, of the parcels at `data`.
  Descriptor column(std::size_t i, const Descriptor& array, std::byte* data) const;

 private:
  std::vector<std::size_t> offsets_;
  std::size_t bytes_ = 0;
  std::uint64_t signature_ = 0;
};

}  // namespace haloark::detail
