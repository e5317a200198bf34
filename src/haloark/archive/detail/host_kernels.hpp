#pragma once

#include <cstdint>
#include <span>

#include "haloark/archive/detail/strided_copy.hpp"

namespace haloark::detail {

/// Moves one of `shares` disjoint shares of every copy, row by row. Index lists are trusted.
void move_on_host(std::span<const StridedCopy> copies, int share, int shares);

/// How many of a host's threads are worth waking for these copies.
int worthwhile_shares(std::span<const StridedCopy> copies);

}  // namespace haloark::detail
