#pragma once

#include <span>

#include "cli/difference.hpp"

namespace haloark::cli {

/// How the ids of two files fit.
struct Pairing {
  std::int64_t unpaired = 0;  // of A's particles
  std::int64_t guessed = 0;   // pairs whose id is not theirs alone
};

/// Collective. Compares the columns of one species, pairing its particles by `ids`, and those that
/// share one in the order of their values. It sorts them through a temporary file, so its memory
/// does not grow with their number.
Pairing compare_by_id(const Communicator& comm, FileReader& a, FileReader& b,
                      std::span<Difference* const> columns, const Difference& ids);

}  // namespace haloark::cli
