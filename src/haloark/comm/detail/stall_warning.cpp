#include "haloark/comm/detail/stall_warning.hpp"

#include <cstdio>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void StallWarning::look_at_clock(int rank) {
  const auto now = std::chrono::steady_clock::now();
  if (!start_) start_ = now;
  if (warned_ || std::chrono::duration<double>(now - *start_).count() < seconds_) return;
  warned_ = true;
  int own = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  const std::string line =
      concat("haloark: process ", own, " has waited ", seconds_, " s for ",
             rank == MPI_ANY_SOURCE ? "the other ranks" : concat("rank ", rank),
             " of its communicator, which may have failed or made another call; still waiting",
             note_.empty() ? "" : " to throw: ", note_, '\n');
  std::fputs(line.c_str(), stderr);
}

void wait_for(std::span<MPI_Request> requests) {
  StallWarning warning(StallWarning::usual_seconds);
  for (MPI_Request& request : requests) {
    for (int done = 0;; warning.waiting_for(MPI_ANY_SOURCE)) {
      check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
      if (done != 0) break;
    }
  }
}

}  // namespace haloark::detail
