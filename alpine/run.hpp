#pragma once

#include <mpi.h>

#include <cinttypes>
#include <cstdio>
#include <string>

#include <haloark/haloark.hpp>

#include "clock.hpp"
#include "diagnostics.hpp"
#include "output_folder.hpp"
#include "signals.hpp"

// The steps of a particle-in-cell program, with its files. Every call is collective.
namespace alpine {

/// For `--restart latest`, it sets `options.restart` to the newest good checkpoint, if there is
/// one.
inline haloark::Series open_series(RunOptions& options) {
  OutputFolder::check(options);
  haloark::Series series(MPI_COMM_WORLD, options.out,
                         {.keep = options.keep,
                          .background = options.background,
                          .format = {.compress = options.compress}});
  if (!options.resumes) return series;
  const haloark::Latest latest = series.latest();
  options.restart = latest.path;
  if (latest && is_first_rank()) std::printf("going on from %s\n", latest.path.c_str());
  return series;
}

template <class Row>
std::string diagnostics_text(const std::vector<Row>& history) {
  std::string text = Row::header;
  for (std::int64_t step = 0; const Row& row : history) text += row.line(step++);
  return text;
}

template <class Row>
void show_progress(std::int64_t step, std::int64_t last, const Row& row) {
  constexpr std::int64_t lines = 20;
  if (!is_first_rank() || (step % (last / lines + 1) != 0 && step != last)) return;
  std::printf("step %6" PRId64 " of %" PRId64 "   time %8.3f   %s %.4e\n", step, last, row.time,
              Row::headline_name, row.headline());
  std::fflush(stdout);
}

template <class Simulation>
void run_steps(Simulation& simulation, const RunOptions& options, haloark::Series& series,
               Clock& clock) {
  const OutputFolder folder(options);  // only now, so that a run that cannot start changes nothing
  DiagnosticsFile diagnostics(options.out, diagnostics_text(simulation.history()));
  if (is_first_rank())
    std::fprintf(stderr, "transport: %s\n", simulation.transport().text().c_str());

  bool stopping = false;
  while (simulation.step() < options.steps && !stopping) {
    const auto& row = simulation.advance();
    const std::int64_t step = simulation.step();
    diagnostics.append(row.line(step));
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
