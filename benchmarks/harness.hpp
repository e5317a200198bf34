#pragma once

#include <mpi.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clocks.hpp"
#include "options.hpp"

namespace bench {

struct Contender {
  std::string name;
  /// The timed work. It is finished on return.
  std::function<void()> run;
};

/// The ranks of a case, and the contenders that were chosen.
struct Setup {
  MPI_Comm comm;
  std::vector<std::string> contenders;
  int scale = 1;  ///< of the number of particles

  bool wants(const std::string& name) const { return std::ranges::count(contenders, name) > 0; }
};

/// A case's data, and the contenders that work on it. The harness drops those that were not chosen,
/// and ratios refer to the first of the rest.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Puts the data in a known state, from which `is_right` can judge one run.
  virtual void reset() = 0;
  virtual bool is_right() = 0;
  /// Whether runs can follow each other directly. Otherwise `prepare` comes before each, untimed.
  virtual bool repeats() const { return true; }
  virtual void prepare() {}
  /// Whether a run changes anything. Then `is_right` must fail without one.
  virtual bool has_effect() const { return true; }
  virtual Clock clock() const { return wall_clock(); }

  std::vector<Contender> contenders;
};

struct Case {
  std::string name;
  int ranks;
  std::function<std::unique_ptr<Workload>(const Setup&)> make;
  /// Whether a launch on one rank runs it too, with that rank as its own neighbour.
  bool runs_alone = false;
};

int rank_in(MPI_Comm comm);
int ranks_in(MPI_Comm comm);

/// Keeps this process on one core, unless the launcher has already done so.
void pin_to_core();

/// Collective. Checks and times the chosen cases, and prints on rank 0. False if a case fails.
bool run_cases(const std::vector<Case>& cases, const Options& options);

}  // namespace bench
