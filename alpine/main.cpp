#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include <haloark/haloark.hpp>

#include "landau.hpp"
#include "signals.hpp"
#include "simulation.hpp"

namespace alpine {

void report(std::string message) {
  std::ranges::replace(message, '\n', ' ');
  std::fprintf(stderr, "haloark-alpine: %s\n", message.c_str());
}

void show_progress(std::int64_t step, std::int64_t last, const Row& row) {
  constexpr std::int64_t lines = 20;
  if (!is_first_rank() || (step % (last / lines + 1) != 0 && step != last)) return;
  std::printf("step %6" PRId64 " of %" PRId64 "   time %8.3f   mode amplitude %.4e\n", step, last,
              row.time, row.mode_amplitude);
  std::fflush(stdout);
}

/// Sets `options.restart` to the newest good checkpoint, if there is one.
void find_latest(haloark::Series& series, Options& options) {
  const haloark::Latest latest = series.latest();
  options.restart = latest.path;
  if (!is_first_rank()) return;
  for (const std::string& fault : latest.skipped) report("skipping a checkpoint: " + fault);
  if (latest) std::printf("going on from %s\n", latest.path.c_str());
}

template <class Problem>
void simulate(Options options) {
  Timings timings;
  haloark::Series series(MPI_COMM_WORLD, options.out,
                         {.keep = options.keep, .background = options.background});
  if (options.resumes) find_latest(series, options);
  const bool restarting = !options.restart.empty();
  if (restarting) {
    Parameters saved;
    std::int64_t step = 0;
    haloark::load(Exec(), MPI_COMM_WORLD, options.restart, problem_records(saved, step));
    options.adopt(saved, step);
  }
  Simulation<Problem> simulation(options.parameters, timings);
  restarting ? simulation.load(options.restart) : simulation.create_particles();
  DiagnosticsFile diagnostics(options.out, simulation.history());
  if (is_first_rank())
    std::fprintf(stderr, "transport: %s\n", simulation.transport().text().c_str());

  bool stopping = false;
  while (simulation.step() < options.steps && !stopping) {
    const Row& row = simulation.advance();
    const std::int64_t step = simulation.step();
    diagnostics.append(row);
    show_progress(step, options.steps, row);
    stopping = is_asked_to_stop();
    simulation.end("diagnose");

    const bool is_due =
        step > 0 && options.checkpoint_every > 0 && step % options.checkpoint_every == 0;
    // The last checkpoint is how the same command knows that the run is finished.
    if (is_due || stopping || (options.resumes && step == options.steps)) {
      simulation.save(series);
    } else {
      series.test();
    }
    simulation.end("checkpoint");
  }
  series.wait();
  simulation.end("checkpoint");
  if (stopping && is_first_rank()) {
    std::printf("stopped on a signal, after saving %s\n", series.path(simulation.step()).c_str());
  }
  timings.print();
}

void run(int argc, char** argv) {
  std::vector<std::string> ours;
  std::vector<char*> for_kokkos{argv[0]};
  for (char* const argument : std::span(argv, argc).subspan(1)) {
    if (std::string_view(argument).starts_with("--kokkos-")) {
      for_kokkos.push_back(argument);
    } else {
      ours.emplace_back(argument);
    }
  }
  const std::optional<Options> options = parse_options(ours);
  if (!options) return;

  auto count = static_cast<int>(for_kokkos.size());
  for_kokkos.push_back(nullptr);
  const Kokkos::ScopeGuard kokkos(count, for_kokkos.data());
  simulate<Landau>(*options);
}

}  // namespace alpine

int main(int argc, char** argv) {
  alpine::catch_stop_signals();
  MPI_Init(&argc, &argv);
  alpine::catch_stop_signals();  // again, since MPICH takes SIGUSR1 for itself
  int status = EXIT_FAILURE;
  try {
    alpine::run(argc, argv);
    status = EXIT_SUCCESS;
  } catch (const alpine::Refusal& error) {
    if (alpine::is_first_rank()) alpine::report(error.what());
  } catch (const haloark::Error& error) {
    if (alpine::is_first_rank()) alpine::report(error.what());
  } catch (const std::exception& error) {
    alpine::report(error.what());  // the other ranks know nothing of this one
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  MPI_Finalize();
  return status;
}
