#include <algorithm>
#include <iostream>
#include <set>

#include "cli/converter.hpp"
#include "cli/table.hpp"
#include "haloark/checkpoint/detail/part_files.hpp"
#include "haloark/checkpoint/detail/series_folder.hpp"
#include "haloark/checkpoint/series.hpp"
#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/replacement.hpp"

namespace haloark::cli {
namespace {

namespace fs = std::filesystem;

Format target_of(const Options& options) {
  if (options.to) return *options.to;
  const fs::path extension = options.files[1].extension();
  if (extension == ".hark") return Format::checkpoint;
  if (extension == ".vtkhdf") return Format::vtkhdf;
  if (extension == ".bin") return Format::raw;
  if (extension == ".h5" || extension == ".bp" || extension == ".bp4" || extension == ".bp5")
    return Format::openpmd;
  fail("the name ", options.files[1],
       " does not tell a format: end it in .hark, .h5, .bp, .vtkhdf or .bin, or give --to");
}

void check_flags(const Options& options, Format target, bool is_run) {
  if (target != Format::checkpoint &&
      (options.checkpoint.compress || options.checkpoint.parts != Checkpoint::automatic))
    fail("--compress and --parts are for an OUT that is a checkpoint");
  if (options.variable_based && target != Format::openpmd)
    fail("--variable-based is for an OUT that is openPMD");
  if ((options.append || is_run) && target != Format::openpmd && target != Format::vtkhdf)
    fail(is_run ? "a series of checkpoints" : "--append",
         " needs an OUT that is openPMD or VTKHDF");
  if (is_run && options.iteration) fail("--iteration is for one checkpoint, not a series");
}

}  // namespace

void convert(const Communicator& comm, const Options& options) {
  const Format target = target_of(options);
  const SeriesFolder run(options.files[0], SeriesOptions{}.prefix);
  std::vector<std::int64_t> steps;
  comm.run_collectively([&] {
    std::error_code ignored;
    if (comm.rank() == 0 && fs::is_directory(options.files[0], ignored) &&
        !FolderContents(options.files[0]).has_parts)
      steps = run.steps();
  });
  steps = gather_everywhere(comm, steps);
  std::ranges::sort(steps);
  check_flags(options, target, !steps.empty());

  Converted result;
  try {
    if (steps.empty()) convert_file(comm, options, target, result);
    for (const std::int64_t step : steps) {
      Options one = options;
      one.files[0] = run.path(step);
      result.step_in_name = step;
      convert_file(comm, one, target, result);
    }
  } catch (const Error&) {
    if (result.steps > 0 && result.draft.empty())
      std::cout << "steps written before the error: " << result.steps << '\n';
    throw;
  }
  comm.run_collectively([&] {
    if (!result.draft_folder) return;
    const fs::path out = destination_of(options.files[1]);
    inherit_access(result.draft, out);
    put_in_place(result.draft, out, Sync::yes);
  });
  for (std::set<std::string> told; const std::string& loss : result.losses) {
    if (told.insert(loss).second) std::cout << "left out: " << printable(loss) << '\n';
  }
  std::cout << "wrote " << result.records << (result.records == 1 ? " record" : " records")
            << (result.steps > 1 ? concat(" of ", result.steps, " steps") : "") << " to "
            << printable(options.files[1]) << result.how_to_read << '\n';
}

}  // namespace haloark::cli
