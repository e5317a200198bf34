#pragma once

#include <string>

#include "haloark/comm/detail/symbols.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

struct GpuSupport {
  bool supported = false;
  std::string reason;  // names the evidence
};

/// Whether the MPI that this process runs under can read a GPU's memory. Unknown means no.
/// Once MPI has started, the answer is found once and kept.
const GpuSupport& ask_mpi_about(Gpu gpu);

/// Finds that answer afresh, which can take 0.2 s. MPI must be running.
GpuSupport examine_mpi(Gpu gpu, SymbolFinder finder = loaded_symbol);

}  // namespace haloark::detail
