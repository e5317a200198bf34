#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <string>
#include <vector>

#include <haloark/haloark.hpp>

#include "problems/bump_on_tail.hpp"
#include "problems/landau.hpp"
#include "problems/penning.hpp"
#include "problems/two_stream.hpp"
#include "run.hpp"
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

void simulate(const Problem& problem, Options options) {
  Clock clock(options.time_waiting);
  haloark::Series series = open_series(options);
  if (!options.restart.empty()) {
    Parameters saved;
    std::int64_t step = 0;
    haloark::load(Exec(), MPI_COMM_WORLD, options.restart, problem_records(saved, step));
    options.adopt(saved, step);
  }
  Simulation simulation(problem, options, clock);
  run_steps(simulation, options, series, clock);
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
