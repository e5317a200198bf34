#include "clocks.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <thread>

#include "harness.hpp"

namespace bench {
namespace {

struct Naps {
  bool allowed = false;
  bool taken = false;
  bool clock_was_read = false;
  /// Falling asleep and waking take processor time, which is not the contender's.
  double seconds = 0;
};
thread_local Naps naps;

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

void nap() {
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  naps.seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
  naps.taken = true;
}

double processor_seconds() {
  naps.clock_was_read = true;
  return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - naps.seconds;
}

}  // namespace

Clock wall_clock() {
  return {[] { return seconds_on(CLOCK_MONOTONIC); }, MPI_MAX};
}

ProcessorTime::ProcessorTime() { naps = {.allowed = true}; }

ProcessorTime::~ProcessorTime() {
  naps.allowed = false;
  if (!naps.clock_was_read || naps.taken || rank_in(MPI_COMM_WORLD) != 0) return;
  std::fputs(
      "haloark-bench: this MPI never yielded, so the processor time includes its spinning; "
      "give Open MPI --mca mpi_yield_when_idle 1\n",
      stderr);
}

Clock ProcessorTime::clock() { return {processor_seconds, MPI_SUM}; }

}  // namespace bench

// Replaces the C library's. A mere yield is not enough: the scheduler gives ranks that wait their
// fair share of the core, and they spend it yielding to each other.
extern "C" int sched_yield() noexcept {
  if (!bench::naps.allowed) return static_cast<int>(syscall(SYS_sched_yield));
  bench::nap();
  return 0;
}
