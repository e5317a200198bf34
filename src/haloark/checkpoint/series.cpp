#include "haloark/checkpoint/series.hpp"

#include "haloark/checkpoint/background.hpp"
#include "haloark/checkpoint/series_folder.hpp"
#include "haloark/comm/records.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"

namespace haloark {

using namespace detail;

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
  const auto prune = [&comm, folder = folder_, step, keep = options_.keep] {
    comm.together([&] {
      if (comm.rank() == 0) folder->prune_behind(step, keep);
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
    const auto fault = failure_of([&] { verify(comm.handle(), path(step)); });
    if (!fault) return {path(step), step, std::move(found.skipped)};
    found.skipped.push_back(*fault);
    folder_->distrust(step);
  }
  if (found.skipped.empty()) return found;
  std::string faults;
  for (const std::string& fault : found.skipped) faults += (faults.empty() ? ": " : "; ") + fault;
  fail("no checkpoint in ", folder_->folder(), " verifies", faults);
}

}  // namespace haloark
