#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/detail/communicator.hpp"

// Collective arithmetic on lists that have one length on all ranks.
namespace haloark::detail {

/// Replaces each number with its reduction over the ranks.
void reduce(const Communicator& comm, std::span<std::int64_t> numbers, MPI_Op operation);
void reduce(const Communicator& comm, std::span<std::uint64_t> numbers, MPI_Op operation);
void reduce(const Communicator& comm, std::span<long double> numbers, MPI_Op operation);

inline std::int64_t reduced(const Communicator& comm, std::int64_t number, MPI_Op operation) {
  reduce(comm, {&number, 1}, operation);
  return number;
}

struct Sums {
  std::vector<std::int64_t> before;  // over the lower ranks
  std::vector<std::int64_t> total;
};

Sums sums_over_ranks(const Communicator& comm, const std::vector<std::int64_t>& own);

}  // namespace haloark::detail
