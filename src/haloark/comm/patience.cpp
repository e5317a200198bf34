#include "haloark/comm/patience.hpp"

#include <mpi.h>

#include <cstdio>

#include "haloark/core/fail.hpp"

namespace haloark::detail {

void Patience::look_at_clock(int rank) {
  const auto now = std::chrono::steady_clock::now();
  if (!start_) start_ = now;
  if (warned_ || std::chrono::duration<double>(now - *start_).count() < seconds_) return;
  warned_ = true;
  int own = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  const std::string line =
      concat("haloark: process ", own, " has waited ", seconds_, " s for rank ", rank,
             " of its communicator, which may have failed or made another call; still waiting",
             note_.empty() ? "" : " to throw: ", note_, '\n');
  std::fputs(line.c_str(), stderr);
}

}  // namespace haloark::detail
