#include "haloark/checkpoint/series.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "haloark/checkpoint/detail/background_writer.hpp"
#include "haloark/checkpoint/detail/format.hpp"
#include "haloark/checkpoint/detail/series_folder.hpp"
#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/file.hpp"

namespace haloark {

using namespace detail;

namespace {

/// True if the file is readable but has no checkpoint header.
bool is_no_checkpoint(const std::filesystem::path& path) {
  bool is_foreign = false;
  failure_of([&] {
    is_foreign =
        !starts_like_a_checkpoint(File(path, File::Mode::read, path).start(sizeof(FileHeader)));
  });
  return is_foreign;
}

/// Collective. Whether `error` shows that the file itself is bad, and not the way to it.
bool shows_damage(const Communicator& comm, const Error& error, const std::filesystem::path& path) {
  if (dynamic_cast<const CorruptFile*>(&error) != nullptr) return true;
  return reduced(comm, comm.rank() == 0 && is_no_checkpoint(path) ? 1 : 0, MPI_MAX) == 1;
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
  const std::filesystem::path file = path(step);
  const auto conclude = [&comm, folder = *folder_, step, keep = options_.keep] {
    comm.run_collectively([&] {
      if (comm.rank() == 0) folder.conclude(step, keep);
    });
  };
  save_with(exec, comm, records, [&](DataProvider& provider) {
    comm.run_collectively([&] {
      if (comm.rank() == 0) folder_->prepare(step);
    });
    if (options_.background)
      return background().start(exec.executor(), file, options_.format, provider, conclude);
    write_file(comm, file, options_.format, provider);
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
  std::vector<std::int64_t> steps = steps_in(comm, *folder_);
  Latest found;
  while (found.skipped.size() < steps.size()) {
    const std::int64_t step = steps[found.skipped.size()];
    try {
      verify(comm.handle(), path(step));
      for (const Skipped& file : found.skipped) {
        if (comm.rank() != 0) break;
        std::fprintf(stderr, "haloark: skipping a checkpoint: %s\n", file.reason.c_str());
      }
      return {path(step), step, std::move(found.skipped)};
    } catch (const Error& error) {
      if (shows_damage(comm, error, path(step))) {
        found.skipped.push_back({path(step), step, error.what()});
        folder_->distrust(step);
        continue;
      }
      // A job that is saving may have pruned it since it was listed.
      steps = steps_in(comm, *folder_);
      found.skipped.clear();
      if (std::ranges::find(steps, step) == steps.end()) continue;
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
