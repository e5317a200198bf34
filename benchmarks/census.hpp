#pragma once

#include <mpi.h>

#include "harness.hpp"
#include "particles.hpp"

namespace bench {

template <class IsRight>
struct HashIds {
  Kokkos::View<std::int64_t*> id;
  IsRight is_right;

  KOKKOS_INLINE_FUNCTION void operator()(int i, std::uint64_t& sum) const {
    sum += is_right(i) ? scramble(id(i) + 1) : 1;
  }
};

/// Collective. Whether the ranks' first `count` particles are those with ids from 0 up to `total`,
/// once each, and the functor `is_right` holds for the index of each.
template <class IsRight>
bool passes_census(MPI_Comm comm, const Kokkos::View<std::int64_t*>& id, int count,
                   std::int64_t total, const IsRight& is_right) {
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce("bench::census", count, HashIds<IsRight>{id, is_right}, sum);
  const int ranks = ranks_in(comm);
  for (std::int64_t number = rank_in(comm); number < total; number += ranks) {
    sum -= scramble(number + 1);
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, comm);
  return sum == 0;
}

}  // namespace bench
