#pragma once

#include <Kokkos_Core.hpp>

namespace support {

/// `exec()`, as the Kokkos instance that it is.
Kokkos::DefaultExecutionSpace instance();

}  // namespace support
