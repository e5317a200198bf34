#pragma once

#include <mpi.h>

namespace bench {

/// What a sample reads on each rank, and how the ranks' times make one.
struct Clock {
  double (*seconds)();
  MPI_Op over_ranks;
};

/// The slowest rank's time.
Clock wall_clock();

/// The ranks' summed processor time. A rank that waits in MPI spins, which would swamp that sum.
/// So while this object lives, a rank sleeps whenever MPI yields its core.
class ProcessorTime {
 public:
  ProcessorTime();
  ProcessorTime(const ProcessorTime&) = delete;
  ProcessorTime& operator=(const ProcessorTime&) = delete;
  /// Warns if the clock was read and MPI never yielded.
  ~ProcessorTime();

  static Clock clock();
};

}  // namespace bench
