#pragma once

#include <algorithm>
#include <cstddef>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/comm/transport.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// Staged bytes go in parts, so that one travels while the next is copied. Each part costs a fence,
/// so less than a megabyte stays whole.
constexpr std::size_t staged_part_bytes(std::size_t all) {
  constexpr std::size_t longest = 4U << 20U;
  return all < 1U << 20U ? longest : std::min(round_up((all + 3) / 4, 4096), longest);
}

/// TransportOptions, resolved for one kind of memory.
struct TransportConfig {
  TransportChoice choice{};
  std::size_t part_bytes = 0;  // the longest single MPI message
  double warn_after_seconds = 0;
  bool may_bypass_mpi = false;  // nobody has asked for a particular transport

  bool staged() const { return choice.mode == Transport::staged; }
  std::size_t part_bytes_of(std::size_t message_bytes) const {
    return staged() ? std::min(part_bytes, staged_part_bytes(message_bytes)) : part_bytes;
  }
};

/// This rank's own choice, for buffers in `memory`.
TransportConfig choose_transport(const Memory& memory, const TransportOptions& options);

/// Collective, among ranks that have met. All ranks stage if one does, and all use the shortest
/// parts.
TransportConfig agree_on_transport(const Communicator& comm, const Memory& memory,
                                   const TransportOptions& options);

}  // namespace haloark::detail
