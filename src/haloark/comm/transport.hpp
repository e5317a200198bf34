#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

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

}  // namespace haloark
