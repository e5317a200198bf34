#include "run_options.hpp"

#include "flags.hpp"

namespace alpine {

void RunOptions::add_flags_to(CLI::App& command) {
  const auto add = [&](const char* flag, auto& value, const char* meaning) {
    return add_flag_with_value(command, flag, value, meaning);
  };
  add("--steps", steps, "The number of the last step")->capture_default_str();
  add("--out", out, "The folder for diagnostics.csv and checkpoints")
      ->type_name("DIR")
      ->default_str(out.string());
  add("--checkpoint-every", checkpoint_every, "Save DIR/step-NNNNNN.hark every N steps")
      ->type_name("N");
  add("--keep", keep, "Keep only the newest N checkpoints")->type_name("N");
  command.add_flag("--background", background, "Write checkpoints while the run goes on");
  command.add_flag("--compress", compress, "Compress checkpoints, without loss");
  add("--openpmd-every", openpmd_every, "Write DIR/openpmd/data_NNNNNN.h5 every N steps")
      ->type_name("N");
  add("--balance-threshold", balance_threshold,
      "Rebalance when the most particles on a rank, over the mean, exceed X")
      ->type_name("X");
  command.add_flag("--time-waiting", time_waiting,
                   "Meet before each exchange, so that the timings show waiting apart");
  add("--restart", restart,
      "Go on from this checkpoint, with its parameters; or from the latest in DIR, if there is one")
      ->type_name("FILE|latest");
  command.add_flag("--overwrite", overwrites, "Delete an earlier run's files in DIR")
      ->excludes("--restart");
}

void RunOptions::finish_parsing(const CLI::App& command) {
  for (const CLI::Option* flag : command.parse_order()) given.insert(flag->get_name());
  require(!given.contains("--balance-threshold") || balance_threshold >= 1, "--balance-threshold",
          balance_threshold, "at least 1");
  require_within("--steps", steps, 0, max_count);
  for (const auto& [flag, count] :
       {std::pair("--checkpoint-every", checkpoint_every),
        std::pair("--openpmd-every", openpmd_every), std::pair("--keep", keep)}) {
    if (given.contains(flag)) require_within(flag, count, 1, max_count);
  }
  resumes = restart == "latest";
  if (resumes) restart.clear();
}

void RunOptions::check_saved_step(std::int64_t step) const {
  require(steps >= step, "--steps", steps,
          "at least " + number_text(step) + ", the step of " + source());
}

}  // namespace alpine
