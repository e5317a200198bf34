#include "haloark/checkpoint/series.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "haloark/checkpoint/detail/background_writer.hpp"
#include "haloark/checkpoint/detail/recovery.hpp"
#include "haloark/checkpoint/detail/series_folder.hpp"
#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark {

using namespace detail;

namespace {

/// Whether the file itself is bad, and not the way to it.
bool shows_damage(const Error& error) {
  return dynamic_cast<const CorruptFile*>(&error) != nullptr ||
         dynamic_cast<const ForeignFile*>(&error) != nullptr;
}

/// Collective. Calls `visit` on all ranks for each, though only rank 0 has more than their number.
template <class Visit>
void for_each_unfinished(const Communicator& comm, const SeriesFolder& folder, bool skips_judged,
                         const Visit& visit) {
  std::vector<UnfinishedSave> saves;
  comm.run_collectively([&] {
    if (comm.rank() == 0) saves = folder.unfinished(skips_judged);
  });
  saves.resize(reduced(comm, std::ssize(saves), MPI_MAX));
  for (const UnfinishedSave& save : saves) visit(save);
}

/// Collective. Before a save, a leftover that cannot be judged or named is only left alone.
void recover_before_saving(const Communicator& comm, const SeriesFolder& folder) {
  for_each_unfinished(comm, folder, true, [&](const UnfinishedSave& save) {
    const auto failure =
        failure_of([&] { judge_leftover(comm, save.temporary, [&] { folder.adopt(save); }); });
    folder.note(save, failure.has_value());
  });
}

/// Collective. Gives the newest whole leftover, under its temporary name if the folder cannot be
/// changed.
Latest recover_newest(const Communicator& comm, const SeriesFolder& folder) {
  std::string path;
  std::int64_t step = 0;
  for_each_unfinished(comm, folder, false, [&](const UnfinishedSave& save) {
    const auto adopt = [&] {
      step = folder.step_of(save);
      path = failure_of([&] { folder.adopt(save); }) ? save.temporary : folder.path(step);
    };
    Leftover found = Leftover::broken;
    if (const auto cause =
            failure_of([&] { found = judge_leftover(comm, save.temporary, adopt); })) {
      fail(*cause, "; it may be a whole save, so make it readable, or move it out of ",
           folder.folder(), " to go on from an older checkpoint");
    }
    if (found == Leftover::broken) folder.note(save, false);
  });
  comm.broadcast(path, 0);
  return {path, reduced(comm, step, MPI_MAX), {}};
}

/// Collective.
std::vector<std::int64_t> steps_in(const Communicator& comm, const SeriesFolder& folder) {
  std::vector<std::int64_t> steps;
  comm.run_collectively([&] {
    if (comm.rank() == 0) steps = folder.steps();
  });
  return gather_everywhere(comm, steps);
}

}  // namespace

Series::Series(MPI_Comm comm, const std::filesystem::path& folder, const SeriesOptions& options)
    : BasicSaver(comm), options_(options) {
  const auto failure = failure_of([&] {
    if (options.keep < 0) fail("a series cannot keep ", options.keep, " checkpoints");
    folder_ = std::make_shared<SeriesFolder>(folder, options.prefix);
  });
  background().comm().agree(failure,
                            fingerprint(checksum(options.prefix, checksum(folder.native())),
                                        options.keep, options.background),
                            "the series' folder or options");
}

std::filesystem::path Series::path(std::int64_t step) const { return folder_->path(step); }

void Series::save_list(const Execution& exec, std::int64_t step, const Records& records) {
  finish();
  const Communicator& comm = background().comm();
  comm.agree({}, fingerprint(0, step), "the step to save");
  SaveTarget target{path(step)};
  const auto conclude = [&comm, folder = *folder_, step, keep = options_.keep] {
    comm.run_collectively([&] {
      if (comm.rank() == 0) folder.conclude(step, keep);
    });
  };
  save_with(exec, comm, records, [&](DataProvider& provider) {
    comm.run_collectively([&] {
      if (comm.rank() == 0) folder_->claim();
    });
    recover_before_saving(comm, *folder_);
    comm.run_collectively([&] {
      if (comm.rank() != 0) return;
      folder_->prepare(step, options_.keep);
      target.predecessor = folder_->newest_from(step);
    });
    if (options_.background)
      return background().start(exec.executor(), target, options_.format, provider, conclude);
    write_checkpoint(comm, target, options_.format, provider);
    conclude();
  });
}

std::int64_t Series::whole_step(double step) const {
  background().comm().run_collectively([&] {
    if (step != std::trunc(step) || std::abs(step) >= 0x1p63)
      fail("a step must be a whole number, and ", step, " is not: save the time as a value");
  });
  return static_cast<std::int64_t>(step);
}

Latest Series::latest() {
  finish();
  const Communicator& comm = background().comm();
  Latest found = recover_newest(comm, *folder_);
  if (found) return found;
  std::vector<std::int64_t> steps = steps_in(comm, *folder_);
  while (found.skipped.size() < steps.size()) {
    const std::int64_t step = steps[found.skipped.size()];
    try {
      verify(comm.handle(), path(step));
      for (const Skipped& file : found.skipped) {
        if (comm.rank() != 0) break;
        std::fprintf(stderr, "haloark: skipping a checkpoint: %s\n", file.reason.c_str());
      }
      folder_->trust(step);
      return {path(step), step, std::move(found.skipped)};
    } catch (const Error& error) {
      // A job that is saving may have pruned it since it was listed.
      std::vector<std::int64_t> now = steps_in(comm, *folder_);
      if (std::ranges::find(now, step) == now.end()) {
        steps = std::move(now);
        found.skipped.clear();
        continue;
      }
      if (shows_damage(error)) {
        found.skipped.push_back({path(step), step, error.what()});
        folder_->distrust(step);
        continue;
      }
      fail(error.what(), "; it may be sound, so make it readable, or move it out of ",
           folder_->folder(), " to go on from an older checkpoint");
    }
  }
  if (found.skipped.empty()) return found;
  std::string faults;
  for (const Skipped& file : found.skipped) faults += (faults.empty() ? ": " : "; ") + file.reason;
  fail("no checkpoint in ", folder_->folder(), " verifies", faults);
}

}  // namespace haloark
