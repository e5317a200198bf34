#pragma once

#include <span>

#include "cli/difference.hpp"

namespace haloark::cli {

/// Collective. Compares the columns of one species, pairing its particles by `ids`, which is one of
/// them. It sorts them through a temporary file, so its memory does not grow with their number.
void compare_by_id(const Communicator& comm, Source& a, Source& b,
                   std::span<Difference* const> columns, Difference& ids);

}  // namespace haloark::cli
