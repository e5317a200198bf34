#include "failure.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "harness.hpp"

namespace bench {

void FailureReport::tell(const std::string& message) const {
  constexpr double patience_seconds = 3;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm_, &request);
  for (const double start = MPI_Wtime(); MPI_Wtime() - start < patience_seconds;) {
    int all_failed = 0;
    MPI_Test(&request, &all_failed, MPI_STATUS_IGNORE);
    if (all_failed != 0) {
      if (rank_in(comm_) == 0) std::fprintf(stderr, "haloark-bench: %s\n", message.c_str());
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::fprintf(stderr, "haloark-bench: on rank %d: %s\n", rank_in(comm_), message.c_str());
  // MPICH's launcher drops the output that it has not read when a job aborts.
  std::this_thread::sleep_for(std::chrono::seconds(1));
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

}  // namespace bench
