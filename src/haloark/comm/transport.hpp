#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "haloark/comm/communicator.hpp"
#include "haloark/device/device.hpp"

namespace haloark {

/// How bytes get from device memory to MPI.
enum class Transport : std::uint8_t {
  automatic,  ///< as HALOARK_TRANSPORT says; without it, direct only on evidence that MPI can
              ///< read the memory
  staged,     ///< through pinned host memory
  direct      ///< MPI is given the buffer itself
};

/// The settings of an object's messages.
struct TransportOptions {
  Transport mode = Transport::automatic;
  /// Longer messages are split. From 1 byte to 1 GiB.
  std::size_t max_message_bytes = std::size_t{1} << 30U;
  /// A rank that waits this long for bytes on their way says so on standard error, once.
  double warn_after_seconds = 60;
};

/// What `Transport::automatic` became, and why.
struct TransportChoice {
  Transport mode = Transport::staged;
  std::string reason;

  /// Such as "staged (Open MPI has opal_cuda_support off)".
  std::string text() const;
};

namespace detail {

/// Staged messages go in parts this long, so that one part travels while the next is copied.
inline constexpr std::size_t staged_part_bytes = 4U << 20U;

struct Carrier {
  TransportChoice choice;
  std::size_t part_bytes = 0;  // the longest single MPI message
  double warn_after_seconds = 0;
  bool may_bypass_mpi = false;  // nobody has asked for a particular transport

  bool staged() const { return choice.mode == Transport::staged; }
};

/// This rank's own choice, for buffers in `memory`.
Carrier choose_carrier(const Memory& memory, const TransportOptions& options);

/// Collective, among ranks that have met. All ranks stage if one does, and all use the shortest
/// parts.
Carrier agree_on_carrier(const Communicator& comm, const Memory& memory,
                         const TransportOptions& options);

}  // namespace detail
}  // namespace haloark
