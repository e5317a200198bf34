#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "haloark/comm/discovery.hpp"
#include "haloark/comm/exchange.hpp"
#include "haloark/comm/window.hpp"

namespace haloark::detail {

/// Where the parcels of one direction lie: in a buffer that MPI carries, or in a peer's window, in
/// which case MPI carries one byte to say that they are there.
class Dock {
 public:
  /// Parcels side by side, for one or more peers in turn.
  struct Stretch {
    std::byte* data;
    std::int64_t first;  // among all of this direction's
    std::int64_t count;
  };

  /// Makes room, with some to spare, since a GPU-aware MPI registers each new address at some cost.
  void lay_out(const Device& device, std::span<const PeerCount> peers, std::size_t parcel_bytes,
               const std::map<int, Window>& windows, bool outgoing);

  /// For the outgoing direction, while no peer reads them: empties the windows if the pages that
  /// were ever written are far more than one migration has needed.
  void trim_windows(const std::map<int, Window>& windows);

  std::span<const Stretch> stretches() const { return stretches_; }
  Traffic traffic() const { return {buffer_.data(), slices_}; }
  std::size_t capacity() const { return buffer_.size(); }

 private:
  Buffer buffer_;
  std::vector<Slice> slices_;
  std::vector<Stretch> stretches_;
  std::map<int, std::size_t> longest_;  // message in each window, since they were last emptied
  std::size_t most_shared_ = 0;
};

}  // namespace haloark::detail
