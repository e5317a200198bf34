#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstdio>
#include <exception>
#include <thread>

using Exec = Kokkos::DefaultExecutionSpace;

inline int this_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

inline double sum_over_ranks(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

/// A tutorial's `main`: MPI starts before Kokkos, and haloark needs no start of its own. `lesson`
/// says whether its answer is right.
template <class Lesson>
int run_lesson(int argc, char** argv, const Lesson& lesson) {
  // Kokkos and background saves have threads of their own, which make no MPI call.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  bool is_right = false;
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    is_right = lesson();
  } catch (const std::exception& error) {  // such as a haloark::Error
    std::fprintf(stderr, "%s\n", error.what());
    // MPICH's launcher drops the output that it has not read when a job aborts.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return is_right ? 0 : 1;
}
