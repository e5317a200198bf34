#include "haloark/comm/transport.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "haloark/comm/gpu_support.hpp"
#include "haloark/core/fail.hpp"

namespace haloark {

std::string TransportChoice::text() const {
  return (mode == Transport::direct ? "direct (" : "staged (") + reason + ")";
}

namespace detail {
namespace {

Transport mode_from_environment() {
  const char* const variable = std::getenv("HALOARK_TRANSPORT");
  const std::string_view value = variable != nullptr ? variable : "";
  if (value.empty() || value == "auto") return Transport::automatic;
  if (value == "staged") return Transport::staged;
  if (value == "direct") return Transport::direct;
  fail("HALOARK_TRANSPORT is \"", value, "\"; it must be auto, staged or direct");
}

TransportChoice choose(const Memory& memory, Transport wanted) {
  const Transport from_environment = mode_from_environment();
  if (wanted != Transport::automatic) return {wanted, "set in the options"};
  if (from_environment != Transport::automatic)
    return {from_environment, "set by HALOARK_TRANSPORT"};
  if (memory.gpu() == Gpu::none) return {Transport::direct, "the buffers are in host memory"};
  const GpuSupport& support = ask_mpi_about(memory.gpu());
  return {support.supported ? Transport::direct : Transport::staged, support.reason};
}

}  // namespace

Carrier choose_carrier(const Memory& memory, const TransportOptions& options) {
  if (options.max_message_bytes < 1 ||
      options.max_message_bytes > TransportOptions{}.max_message_bytes) {
    fail("max_message_bytes is ", options.max_message_bytes, "; it must be from 1 to 2^30");
  }
  const bool automatic =
      options.mode == Transport::automatic && mode_from_environment() == Transport::automatic;
  Carrier carrier{choose(memory, options.mode), options.max_message_bytes,
                  options.warn_after_seconds, automatic};
  if (carrier.staged()) carrier.part_bytes = std::min(carrier.part_bytes, staged_part_bytes);
  return carrier;
}

Carrier agree_on_carrier(const Communicator& comm, const Memory& memory,
                         const TransportOptions& options) {
  Carrier carrier;
  const auto failure = failure_of([&] { carrier = choose_carrier(memory, options); });

  std::array<int, 3> least{carrier.staged() ? comm.rank() : comm.size(),
                           static_cast<int>(carrier.part_bytes), failure ? 0 : 1};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, least.data(), 3, MPI_INT, MPI_MIN, comm.handle()),
            "MPI_Allreduce");
  if (least[2] == 0) comm.agree(failure);
  if (least[0] < comm.size() && !carrier.staged()) {
    carrier.choice = {Transport::staged, concat("rank ", least[0], " stages")};
  }
  carrier.part_bytes = least[1];
  carrier.may_bypass_mpi &= !carrier.staged();
  return carrier;
}

}  // namespace detail
}  // namespace haloark
