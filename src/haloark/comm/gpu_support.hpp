#pragma once

#include <string>

#include "haloark/device/device.hpp"

namespace haloark::detail {

struct GpuSupport {
  bool supported = false;
  std::string reason;
};

/// Whether the MPI that this process runs under can read a GPU's memory. Unknown means no.
GpuSupport ask_mpi_about(Gpu gpu);

}  // namespace haloark::detail
