#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/device/attribute.hpp"

namespace haloark::detail {

/// How a particle lies in a message: its attributes side by side, widest word first. A message is
/// an array of these, so one copy for each attribute packs any number of messages that lie end to
/// end.
class ParticleLayout {
 public:
  void lay_out(std::span<const Attribute> attributes);

  /// The attributes' numbers, in the order in which they lie.
  std::span<const std::size_t> order() const { return order_; }
  std::size_t bytes() const { return bytes_; }

  /// Equal on two ranks if their attributes have the same types and shapes.
  std::uint64_t signature() const { return signature_; }

 private:
  std::vector<std::size_t> order_;
  std::size_t bytes_ = 0;
  std::uint64_t signature_ = 0;
};

}  // namespace haloark::detail
