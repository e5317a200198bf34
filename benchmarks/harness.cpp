#include "harness.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

constexpr int least_samples = 15;
constexpr int most_samples = 301;
constexpr double seconds_a_case = 1.5;
constexpr double least_sample_seconds = 1e-3;  // shorter runs are timed in batches

/// The slowest rank's time for one of `runs` runs.
double sample(MPI_Comm comm, Workload& workload, const Contender& contender, int runs) {
  workload.prepare();
  MPI_Barrier(comm);
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) contender.run();
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
  return seconds / runs;
}

std::vector<double> median_seconds(MPI_Comm comm, Workload& workload) {
  const std::vector<Contender>& contenders = workload.contenders;
  std::vector<int> runs(contenders.size(), 1);
  std::vector<bool> outlasts_caches;
  double round_seconds = 0;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    double seconds = 0;
    for (int warm_up = 0; warm_up < 3; ++warm_up) {
      seconds = sample(comm, workload, contenders[i], runs[i]);
      if (workload.repeats())
        runs[i] = 1 + static_cast<int>(least_sample_seconds / (seconds + 1e-9));
    }
    outlasts_caches.push_back(seconds > 0.1);
    round_seconds += std::max(seconds * runs[i], least_sample_seconds);
  }

  // Interleaved, so that a change in the machine's speed meets every contender alike.
  const int rounds =
      std::clamp(static_cast<int>(seconds_a_case / round_seconds), least_samples, most_samples) | 1;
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

bool all_right(MPI_Comm comm, const Case& chosen, Workload& workload) {
  for (const Contender& contender : workload.contenders) {
    workload.reset();
    contender.run();
    int right = workload.is_right() ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, comm);
    if (right == 1) continue;
    if (rank_in(comm) == 0) {
      std::fprintf(stderr, "haloark-bench: %s gives a wrong result in %s\n", contender.name.c_str(),
                   chosen.name.c_str());
    }
    return false;
  }
  return true;
}

bool run_case(MPI_Comm comm, const Case& chosen, const Options& options) {
  const std::unique_ptr<Workload> workload = chosen.make(comm);
  if (!all_right(comm, chosen, *workload)) return false;
  const char* const name = chosen.name.c_str();
  if (options.check_only) {
    if (rank_in(comm) == 0) std::printf("%s: all results are right\n", name);
    return true;
  }
  const std::vector<double> medians = median_seconds(comm, *workload);
  for (std::size_t i = 0; i < medians.size() && rank_in(comm) == 0; ++i) {
    const char* const contender = workload->contenders[i].name.c_str();
    if (options.csv) {
      std::printf("%s,%s,%.6e\n", name, contender, medians[i]);
    } else {
      std::printf("%-18s %-14s %13.3f %7.2f\n", i == 0 ? name : "", contender, medians[i] * 1e6,
                  medians[i] / medians[0]);
    }
  }
  std::fflush(stdout);
  return true;
}

/// Ranks that sit a case out must sleep, since MPI's own waiting takes a core.
bool all_agree_quietly(bool holds) {
  int all = holds ? 1 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  return all == 1;
}

}  // namespace

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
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
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  std::vector<Case> chosen;
  std::ranges::copy_if(cases, std::back_inserter(chosen), [&](const Case& one) {
    return std::regex_search(one.name, options.filter);
  });
  const std::size_t skipped =
      std::erase_if(chosen, [&](const Case& one) { return one.ranks > ranks; });
  if (chosen.empty()) {
    throw std::invalid_argument(skipped > 0 ? "these cases need 2 ranks: use mpiexec -n 2"
                                            : "--filter matches no case");
  }
  if (rank == 0 && skipped > 0) {
    std::fprintf(stderr, "haloark-bench: leaving out %zu cases that need 2 ranks\n", skipped);
  }
  if (rank == 0 && options.csv) std::puts("case,contender,median_seconds");
  if (rank == 0 && !options.csv && !options.check_only) {
    std::printf("%-18s %-14s %13s %7s\n", "case", "contender", "microseconds", "ratio");
  }

  for (const Case& one : chosen) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < one.ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    const bool right = comm == MPI_COMM_NULL || run_case(comm, one, options);
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
    if (!all_agree_quietly(right)) return false;
  }
  return true;
}

}  // namespace bench
