#pragma once

#include <span>

#include "haloark/archive/detail/strided_copy.hpp"

namespace haloark::detail {

/// Does one thread's share of a sum that syncs.
void sync_on_host(std::span<const StridedCopy> terms, int share, int shares);

}  // namespace haloark::detail
