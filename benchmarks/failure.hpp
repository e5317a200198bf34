#pragma once

#include <mpi.h>

#include <string>

namespace bench {

/// Tells of an exception, which all of a communicator's ranks may have met, or only some.
class FailureReport {
 public:
  /// Collective.
  explicit FailureReport(MPI_Comm comm) { MPI_Comm_dup(comm, &comm_); }
  FailureReport(const FailureReport&) = delete;
  FailureReport& operator=(const FailureReport&) = delete;
  ~FailureReport() { MPI_Comm_free(&comm_); }

  /// If all ranks soon come here, the first prints and they return. Otherwise the others may wait
  /// for this one for ever, so it prints and ends the job.
  void tell(const std::string& message) const;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace bench
