#pragma once

#include <mpi.h>

#include <string_view>

#include "program.hpp"
#include "timings.hpp"

namespace alpine {

/// Timings for work on the device.
class Clock : public Timings {
 public:
  using Timings::Timings;

  /// Waits for the device, so that `phase` is charged with its own kernels.
  void end(std::string_view phase) {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    exec_.fence();
    Timings::end(phase);
  }

  /// Collective. Ends a phase that an exchange follows.
  void end_and_meet(std::string_view phase) {
    end(phase);
    if (!times_waiting()) return;
    MPI_Barrier(MPI_COMM_WORLD);
    Timings::end("wait");
  }

 private:
  Exec exec_;
};

}  // namespace alpine
