#pragma once

#include <optional>

#include "haloark/comm/detail/symbols.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// Whether UCX, set up as Open MPI sets it up, can send a GPU's memory. Empty if it does not say.
std::optional<bool> ucx_supports(Gpu gpu, SymbolFinder finder);

}  // namespace haloark::detail
