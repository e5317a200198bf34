#include "harness.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <thread>

#include "failure.hpp"

namespace bench {

/// scripts/compare_builds.py has callgrind count inside this function, by its signature.
[[gnu::noinline]] void counted_run(const Contender& contender) {
  contender.run();
  std::atomic_signal_fence(std::memory_order_seq_cst);  // a tail call would leave it early
}

namespace {

struct Sampling {
  int least;
  int most;
  double seconds_a_case;
};
constexpr Sampling full_sampling{15, 301, 1.5};
constexpr Sampling quick_sampling{5, 31, 0.15};
constexpr int warm_ups = 3;
constexpr double least_sample_seconds = 1e-3;  // shorter runs are timed in batches

/// The ranks' outcome is the least of theirs.
enum class Outcome : std::uint8_t { failed, done, no_contender };

/// The ranks' time for one of `runs` runs.
double sample(MPI_Comm comm, Workload& workload, const Contender& contender, int runs) {
  const Clock clock = workload.clock();
  workload.prepare();
  MPI_Barrier(comm);
  const double start = clock.seconds();
  for (int run = 0; run < runs; ++run) contender.run();
  double seconds = clock.seconds() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, clock.over_ranks, comm);
  return seconds / runs;
}

std::vector<double> median_seconds(MPI_Comm comm, Workload& workload, const Sampling& sampling) {
  const std::vector<Contender>& contenders = workload.contenders;
  std::vector<int> runs(contenders.size(), 1);
  std::vector<bool> outlasts_caches;
  double round_seconds = 0;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    double seconds = 0;
    for (int warm_up = 0; warm_up < warm_ups; ++warm_up) {
      seconds = sample(comm, workload, contenders[i], runs[i]);
      if (workload.repeats())
        runs[i] = 1 + static_cast<int>(least_sample_seconds / (seconds + 1e-9));
    }
    outlasts_caches.push_back(seconds > 0.1);
    round_seconds += std::max(seconds * runs[i], least_sample_seconds);
  }

  // Interleaved, so that a change in the machine's speed meets every contender alike.
  const int rounds = std::clamp(static_cast<int>(sampling.seconds_a_case / round_seconds),
                                sampling.least, sampling.most) |
                     1;
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      // One untimed run, so that none pays for what the one before left in the caches.
      if (!outlasts_caches[i]) sample(comm, workload, contenders[i], 1);
      samples[i].push_back(sample(comm, workload, contenders[i], runs[i]));
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::ranges::sort(times);
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

bool is_right_everywhere(MPI_Comm comm, Workload& workload) {
  int right = workload.is_right() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, comm);
  return right == 1;
}

void check(MPI_Comm comm, Workload& workload) {
  workload.reset();
  if (workload.has_effect() && is_right_everywhere(comm, workload)) {
    throw std::logic_error("the check passes although nothing has run");
  }
  for (const Contender& contender : workload.contenders) {
    workload.reset();
    contender.run();
    if (!is_right_everywhere(comm, workload)) {
      throw std::runtime_error(contender.name + " gives a wrong result");
    }
  }
}

/// Prints a line for each counted run, so that callgrind's dumps can be told apart.
void count(MPI_Comm comm, const std::string& name, Workload& workload) {
  constexpr int counted_runs = 3;
  for (const Contender& contender : workload.contenders) {
    for (int run = 0; run < warm_ups; ++run) sample(comm, workload, contender, 1);
    for (int run = 0; run < counted_runs; ++run) {
      workload.prepare();
      MPI_Barrier(comm);
      counted_run(contender);
      if (rank_in(comm) == 0) std::printf("%s,%s\n", name.c_str(), contender.name.c_str());
    }
  }
}

void print_header(const Options& options) {
  if (options.csv) {
    std::puts("case,contender,median_seconds");
  } else if (options.callgrind) {
    std::puts("case,contender");
  } else if (!options.check_only) {
    std::printf("%-18s %-14s %13s %7s\n", "case", "contender", "microseconds", "ratio");
  }
}

void print_medians(const std::string& name, const std::vector<Contender>& contenders,
                   const std::vector<double>& medians, bool csv) {
  for (std::size_t i = 0; i < medians.size(); ++i) {
    const char* const contender = contenders[i].name.c_str();
    if (csv) {
      std::printf("%s,%s,%.6e\n", name.c_str(), contender, medians[i]);
    } else if (i == 0) {
      std::printf("%-18s %-14s %13.3f\n", name.c_str(), contender, medians[i] * 1e6);
    } else {
      std::printf("%-18s %-14s %13.3f %7.2f x %s\n", "", contender, medians[i] * 1e6,
                  medians[i] / medians[0], contenders[0].name.c_str());
    }
  }
}

void measure(MPI_Comm comm, const std::string& name, Workload& workload, const Options& options) {
  if (options.check_only) {
    if (rank_in(comm) == 0) std::printf("%s: all results are right\n", name.c_str());
  } else if (options.callgrind) {
    count(comm, name, workload);
  } else {
    const std::vector<double> medians =
        median_seconds(comm, workload, options.quick ? quick_sampling : full_sampling);
    if (rank_in(comm) == 0) print_medians(name, workload.contenders, medians, options.csv);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::runtime_error("cannot write the results to standard output");
  }
}

Outcome run_case(MPI_Comm comm, const Case& chosen, const Options& options) {
  const FailureReport report(comm);
  const Setup setup{comm, options.contenders, options.scale};
  // It outlives the handler, since its destructor may wait for ranks that have not failed.
  std::unique_ptr<Workload> workload;
  try {
    workload = chosen.make(setup);
    std::erase_if(workload->contenders,
                  [&](const Contender& one) { return !setup.wants(one.name); });
    if (workload->contenders.empty()) return Outcome::no_contender;
    check(comm, *workload);
    measure(comm, chosen.name, *workload, options);
    return Outcome::done;
  } catch (const std::exception& error) {
    report.tell(chosen.name + ": " + error.what());
    return Outcome::failed;
  }
}

/// Ranks that sit a case out must sleep, since MPI's own waiting takes a core.
Outcome agree_quietly(Outcome own) {
  auto least = static_cast<int>(own);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  return static_cast<Outcome>(least);
}

/// Those that match the filter and have enough ranks. It says which others it leaves out.
std::vector<Case> choose(const std::vector<Case>& cases, const std::regex& filter) {
  const int ranks = ranks_in(MPI_COMM_WORLD);
  std::vector<Case> chosen;
  std::map<int, std::vector<std::string>> left_out;
  for (const Case& one : cases) {
    if (!std::regex_search(one.name, filter)) continue;
    if (one.ranks <= ranks || one.runs_alone) {
      chosen.push_back(one);
    } else {
      left_out[one.ranks].push_back(one.name);
    }
  }
  if (chosen.empty() && left_out.empty()) throw std::invalid_argument("--filter matches no case");
  for (const auto& [needed, names] : left_out) {
    const std::string number = std::to_string(needed);
    const std::string advice = std::string(number).append(" ranks: use mpiexec -n ").append(number);
    if (chosen.empty()) throw std::invalid_argument("these cases need " + advice);
    if (rank_in(MPI_COMM_WORLD) != 0) continue;
    std::fprintf(stderr, "haloark-bench: leaving out %zu cases, such as %s, that need %s\n",
                 names.size(), names.front().c_str(), advice.c_str());
  }
  return chosen;
}

}  // namespace

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int ranks_in(MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  return ranks;
}

void pin_to_core() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  int skip = rank_in(MPI_COMM_WORLD) % CPU_COUNT(&allowed);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed) && skip-- != 0) CPU_CLR(core, &allowed);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

bool run_cases(const std::vector<Case>& cases, const Options& options) {
  const int rank = rank_in(MPI_COMM_WORLD);
  const std::vector<Case> chosen = choose(cases, options.filter);
  if (rank == 0) print_header(options);

  bool any_ran = false;
  for (const Case& one : chosen) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < one.ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    const Outcome own =
        comm == MPI_COMM_NULL ? Outcome::no_contender : run_case(comm, one, options);
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
    const Outcome outcome = agree_quietly(own);
    if (outcome == Outcome::failed) return false;
    any_ran |= outcome == Outcome::done;
  }
  if (!any_ran) throw std::invalid_argument("none of --contenders takes part in these cases");
  return true;
}

}  // namespace bench
