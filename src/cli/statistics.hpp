#pragma once

#include <limits>
#include <vector>

#include "cli/columns.hpp"
#include "haloark/io/detail/numbers.hpp"

namespace haloark::cli {

/// Of one column. NaN makes the sum NaN, and counts for nothing else.
struct Statistics {
  Wide least = std::numeric_limits<Wide>::infinity();
  Wide greatest = -std::numeric_limits<Wide>::infinity();
  Wide sum = 0;
  Wide finite_squares = 0;
  Wide count = 0;
};

/// Collective. Reads a whole record, and gives the statistics of each of its columns.
std::vector<Statistics> statistics_of(const Communicator& comm, FileReader& reader,
                                      std::size_t record);

/// How many numbers the commands work on at a time.
inline constexpr std::int64_t batch_size = 1024;

}  // namespace haloark::cli
