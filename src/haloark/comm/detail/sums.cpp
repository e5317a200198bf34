#include "haloark/comm/detail/sums.hpp"

#include "haloark/comm/detail/stall_warning.hpp"

namespace haloark::detail {
namespace {

template <class T>
void reduce_as(const Communicator& comm, std::span<T> numbers, MPI_Datatype type,
               MPI_Op operation) {
  if (numbers.empty()) return;
  wait_for_collective("MPI_Iallreduce", [&](auto* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), type,
                          operation, comm.handle(), request);
  });
}

}  // namespace

void reduce(const Communicator& comm, std::span<std::int64_t> numbers, MPI_Op operation) {
  reduce_as(comm, numbers, MPI_INT64_T, operation);
}

void reduce(const Communicator& comm, std::span<std::uint64_t> numbers, MPI_Op operation) {
  reduce_as(comm, numbers, MPI_UINT64_T, operation);
}

void reduce(const Communicator& comm, std::span<long double> numbers, MPI_Op operation) {
  reduce_as(comm, numbers, MPI_LONG_DOUBLE, operation);
}

Sums sums_over_ranks(const Communicator& comm, const std::vector<std::int64_t>& own) {
  Sums sums{own, own};
  if (own.empty()) return sums;
  check_mpi(MPI_Scan(own.data(), sums.before.data(), static_cast<int>(own.size()), MPI_INT64_T,
                     MPI_SUM, comm.handle()),
            "MPI_Scan");
  for (std::size_t i = 0; i < own.size(); ++i) sums.before[i] -= own[i];
  reduce(comm, sums.total, MPI_SUM);
  return sums;
}

}  // namespace haloark::detail
