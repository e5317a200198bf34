#include "haloark/comm/detail/transport_config.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "haloark/comm/detail/gpu_support.hpp"
#include "haloark/core/detail/fail.hpp"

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

TransportConfig choose_transport(const Memory& memory, const TransportOptions& options) {
  if (options.max_message_bytes < 1 ||
      options.max_message_bytes > TransportOptions{}.max_message_bytes) {
    fail("max_message_bytes is ", options.max_message_bytes, "; it must be from 1 to 2^30");
  }
  const bool automatic =
      options.mode == Transport::automatic && mode_from_environment() == Transport::automatic;
  return {choose(memory, options.mode), options.max_message_bytes, options.warn_after_seconds,
          automatic};
}

TransportConfig agree_on_transport(const Communicator& comm, const Memory& memory,
                                   const TransportOptions& options) {
  TransportConfig config;
  const auto failure = failure_of([&] { config = choose_transport(memory, options); });

  std::array<int, 3> least{config.staged() ? comm.rank() : comm.size(),
                           static_cast<int>(config.part_bytes), failure ? 0 : 1};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, least.data(), 3, MPI_INT, MPI_MIN, comm.handle()),
            "MPI_Allreduce");
  if (least[2] == 0) comm.agree(failure);
  if (least[0] < comm.size() && !config.staged()) {
    config.choice = {Transport::staged, concat("rank ", least[0], " stages")};
  }
  config.part_bytes = least[1];
  config.may_bypass_mpi &= !config.staged();
  return config;
}

}  // namespace detail
}  // namespace haloark
