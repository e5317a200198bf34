#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace bench {

/// One rank's half of a periodic 2n x n x n grid, cut across the first axis.
struct HaloGrid {
  MPI_Comm comm;
  int peer;
  int n;
  int width;
  bool accumulates;
  std::vector<double*> fields;

  int side() const { return n + 2 * width; }
};

// Contenders in plain C++ and MPI, for fields in host memory whose last index is fastest.

/// The floor: one message with persistent requests, and the rank's own copies while it flies.
std::function<void()> plain_exchange(const HaloGrid& grid);
/// One message of an MPI subarray type for each field and each of the 26 directions.
std::function<void()> subarray_exchange(const HaloGrid& grid);

}  // namespace bench
