#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include <haloark/haloark.hpp>

#include "output_folder.hpp"
#include "problems/bump_on_tail.hpp"
#include "problems/landau.hpp"
#include "problems/penning.hpp"
#include "problems/two_stream.hpp"
#include "signals.hpp"
#include "simulation.hpp"

namespace alpine {

constexpr const char* program = "haloark-alpine";
constexpr std::array problems{landau, two_stream, bump_on_tail, penning};

std::optional<Options> parse_problem(const std::vector<std::string>& arguments) {
  std::vector<Subcommand> subcommands;
  subcommands.reserve(problems.size());
  for (const Problem& problem : problems) subcommands.push_back(problem.subcommand);
  return parse_options(arguments, subcommands);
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
  if (latest && is_first_rank()) std::printf("going on from %s\n", latest.path.c_str());
}

void simulate(const Problem& problem, Options options) {
  OutputFolder::check(options);
  Clock clock(options.time_waiting);
  haloark::Series series(MPI_COMM_WORLD, options.out,
                         {.keep = options.keep, .background = options.background});
  if (options.resumes) find_latest(series, options);
  if (!options.restart.empty()) {
    Parameters saved;
    std::int64_t step = 0;
    haloark::load(Exec(), MPI_COMM_WORLD, options.restart, problem_records(saved, step));
    options.adopt(saved, step);
  }
  Simulation simulation(problem, options, clock);
  const OutputFolder folder(options);  // only now, so that a run that cannot start changes nothing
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
    clock.end("diagnose");

    if (options.openpmd_every > 0 && step % options.openpmd_every == 0) {
      simulation.write_openpmd(options.out / "openpmd/data_%06T.h5");
    }
    const bool is_due =
        step > 0 && options.checkpoint_every > 0 && step % options.checkpoint_every == 0;
    // The last checkpoint is how the same command knows that the run is finished.
    if (is_due || stopping || (options.resumes && step == options.steps)) {
      simulation.save(series);
    } else {
      series.test();
    }
    clock.end("checkpoint");
  }
  series.finish();
  folder.finish();
  clock.end("checkpoint");
  if (stopping && is_first_rank()) {
    std::printf("stopped on a signal, after saving %s\n", series.path(simulation.step()).c_str());
  }
  const double imbalance = simulation.imbalance();
  if (is_first_rank()) {
    std::printf("rebalances: %d; largest load over the mean: %.3f\n", simulation.rebalances(),
                imbalance);
  }
  clock.print();
}

}  // namespace alpine

int main(int argc, char** argv) {
  using namespace alpine;
  catch_stop_signals();
  return run_program(program, argc, argv, parse_problem, [](const Options& options) {
    catch_stop_signals();  // again, since MPICH takes SIGUSR1 for itself
    for (const Problem& problem : problems) {
      if (options.parameters.problem == problem.subcommand.name) simulate(problem, options);
    }
  });
}
