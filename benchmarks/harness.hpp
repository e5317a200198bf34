#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "options.hpp"

namespace bench {

struct Contender {
  std::string name;
  /// The timed work. It is finished on return.
  std::function<void()> run;
};

/// A case's data, and the contenders that work on it. The first is the one that ratios refer to.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Puts the data in a known state, from which `is_right` can judge one run.
  virtual void reset() = 0;
  virtual bool is_right() = 0;
  /// Whether runs can follow each other directly. Otherwise `prepare` comes before each, untimed.
  virtual bool repeats() const { return true; }
  virtual void prepare() {}

  std::vector<Contender> contenders;
};

struct Case {
  std::string name;
  int ranks;
  std::function<std::unique_ptr<Workload>(MPI_Comm)> make;
};

int rank_in(MPI_Comm comm);

/// Keeps this process on one core, unless the launcher has already done so.
void pin_to_core();

/// Collective. Checks and times the chosen cases, and prints on rank 0. False if a result is wrong.
bool run_cases(const std::vector<Case>& cases, const Options& options);

}  // namespace bench
