#pragma once

#include <cstddef>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/comm/transport.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// Staged messages go in parts this long, so that one part travels while the next is copied.
inline constexpr std::size_t staged_part_bytes = 4U << 20U;

/// TransportOptions, resolved for one kind of memory.
struct TransportConfig {
  TransportChoice choice;
  std::size_t part_bytes = 0;  // the longest single MPI message
  double warn_after_seconds = 0;
  bool may_bypass_mpi = false;  // nobody has asked for a particular transport

  bool staged() const { return choice.mode == Transport::staged; }
};

/// This rank's own choice, for buffers in `memory`.
TransportConfig choose_transport(const Memory& memory, const TransportOptions& options);

/// Collective, among ranks that have met. All ranks stage if one does, and all use the shortest
/// parts.
TransportConfig agree_on_transport(const Communicator& comm, const Memory& memory,
                                   const TransportOptions& options);

}  // namespace haloark::detail
