#include <mpi.h>

#include "run.hpp"
#include "wakefield/simulation.hpp"

namespace alpine::wakefield {

void simulate(Options options) {
  catch_stop_signals();  // again, since MPICH takes SIGUSR1 for itself
  Clock clock(options.time_waiting);
  haloark::Series series = open_series(options);
  if (!options.restart.empty()) {
    Parameters saved;
    std::int64_t step = 0;
    haloark::load(Exec(), MPI_COMM_WORLD, options.restart, problem_records(saved, step));
    options.adopt(saved, step);
  }
  Simulation simulation(options, clock);
  run_steps(simulation, options, series, clock);
}

}  // namespace alpine::wakefield

int main(int argc, char** argv) {
  using namespace alpine;
  catch_stop_signals();
  return run_program("haloark-wakefield", argc, argv, wakefield::parse_options,
                     wakefield::simulate);
}
