#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include <haloark/haloark.hpp>

#include "landau.hpp"
#include "simulation.hpp"

namespace alpine {

std::filesystem::path checkpoint_path(const Options& options, std::int64_t step) {
  std::string digits = std::to_string(step);
  if (digits.size() < 6) digits.insert(0, 6 - digits.size(), '0');
  return options.out / ("step-" + digits + ".hark");
}

void show_progress(std::int64_t step, std::int64_t last, const Row& row) {
  constexpr std::int64_t lines = 20;
  if (!is_first_rank() || (step % (last / lines + 1) != 0 && step != last)) return;
  std::printf("step %6" PRId64 " of %" PRId64 "   time %8.3f   mode amplitude %.4e\n", step, last,
              row.time, row.mode_amplitude);
  std::fflush(stdout);
}

template <class Problem>
void simulate(Options options) {
  Timings timings;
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

  while (simulation.step() < options.steps) {
    const Row& row = simulation.advance();
    const std::int64_t step = simulation.step();
    diagnostics.append(row);
    show_progress(step, options.steps, row);
    simulation.end("diagnose");
    if (step > 0 && options.checkpoint_every > 0 && step % options.checkpoint_every == 0) {
      simulation.save(checkpoint_path(options, step));
    }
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

void report(std::string message) {
  std::ranges::replace(message, '\n', ' ');
  std::fprintf(stderr, "haloark-alpine: %s\n", message.c_str());
}

}  // namespace alpine

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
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
