#pragma once

#include <span>

#include "haloark/archive/detail/strided_copy.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// Moves one of `shares` disjoint shares of every copy, row by row. Index lists are trusted.
void move_on_host(std::span<const StridedCopy> copies, int share, int shares);

/// Moves them all, on as many of a host's threads as are worth waking.
void move_on_host(const Executor& executor, Label label, std::span<const StridedCopy> copies);

}  // namespace haloark::detail
