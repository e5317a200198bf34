#include "haloark/checkpoint/series.hpp"

#include "haloark/checkpoint/background.hpp"
#include "haloark/checkpoint/format.hpp"
#include "haloark/checkpoint/series_folder.hpp"
#include "haloark/comm/records.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/io/damage.hpp"
#include "haloark/io/file.hpp"

namespace haloark {

using namespace detail;

namespace {

/// Such as one whose header is zeros.
bool is_no_checkpoint(const std::filesystem::path& path) {
  bool is_foreign = false;
  failure_of([&] {
    is_foreign =
        !starts_like_a_checkpoint(File(path, File::Mode::read, path).start(sizeof(FileHeader)));
  });
  return is_foreign;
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

std::filesystem::path Series::path(std::int64_t step) const {
  if (!folder_) fail("this object has been moved from");
  return folder_->path(step);
}

void Series::save_list(const Execution& exec, std::int64_t step, const Records& records) {
  finish();
  const Communicator& comm = background().comm();
  std::filesystem::path file;
  comm.together([&] {
    file = path(step);
    if (comm.rank() == 0) folder_->prepare();
  });
  // The caller may change the working folder before a background save is finished.
  const auto prune = [&comm, folder = folder_->pinned(), step, keep = options_.keep] {
    comm.together([&] {
      if (comm.rank() == 0) folder.prune_behind(step, keep);
    });
  };
  save_with(exec, comm, records, [&](Supply& supply) {
    if (options_.background) return background().start(file, options_.format, supply, prune);
    write_file(comm, file, options_.format, supply);
    prune();
  });
}

Latest Series::latest() {
  finish();
  const Communicator& comm = background().comm();
  std::vector<std::int64_t> steps;
  comm.together([&] {
    if (comm.rank() == 0) steps = folder_->steps();
  });
  Latest found;
  for (const std::int64_t step : gather_everywhere(comm, steps)) {
    try {
      verify(comm.handle(), path(step));
      return {path(step), step, std::move(found.skipped)};
    } catch (const Error& error) {
      found.skipped.push_back({path(step), step, error.what()});
      // A file that merely cannot be read just now may be sound.
      const bool is_damaged = dynamic_cast<const Damage*>(&error) != nullptr;
      if (comm.rank() == 0 && (is_damaged || is_no_checkpoint(path(step)))) folder_->distrust(step);
    }
  }
  if (found.skipped.empty()) return found;
  std::string faults;
  for (const Skipped& file : found.skipped) faults += (faults.empty() ? ": " : "; ") + file.reason;
  fail("no checkpoint in ", folder_->folder(), " verifies", faults);
}

}  // namespace haloark
