#include "options.hpp"

#include <cmath>
#include <map>

#include "flags.hpp"

namespace alpine {
namespace {

constexpr std::int64_t max_grid = 1 << 16;
constexpr std::int64_t max_count = std::int64_t{1} << 48;

void check(const Parameters& parameters) {
  require_within("--grid", parameters.grid, 1, max_grid);
  require_within("--particles", parameters.particles, 1, max_count);
  require(std::isfinite(parameters.dt) && parameters.dt > 0, "--dt", parameters.dt,
          "positive and finite");
  require(std::abs(parameters.alpha) <= 1, "--alpha", parameters.alpha,
          "from -1 to 1, or the density would be negative");
}

void add_flags(CLI::App& command, Options& options) {
  const auto add = [&](const char* flag, auto& value, const char* meaning) {
    return add_flag_with_value(command, flag, value, meaning);
  };
  Parameters& parameters = options.parameters;
  add("--grid", parameters.grid, "Cells along each axis")->capture_default_str();
  add("--particles", parameters.particles, "Particles in all")->capture_default_str();
  add("--steps", options.steps, "The number of the last step")->capture_default_str();
  add("--dt", parameters.dt, "The time step")->capture_default_str();
  add("--alpha", parameters.alpha, "The perturbation's amplitude")->capture_default_str();
  add("--out", options.out, "The folder for diagnostics.csv and checkpoints")
      ->type_name("DIR")
      ->default_str(options.out.string());
  add("--checkpoint-every", options.checkpoint_every, "Save DIR/step-NNNNNN.hark every N steps")
      ->type_name("N");
  add("--keep", options.keep, "Keep only the newest N checkpoints")->type_name("N");
  command.add_flag("--background", options.background, "Write checkpoints while the run goes on");
  add("--openpmd-every", options.openpmd_every, "Write DIR/openpmd/data_NNNNNN.h5 every N steps")
      ->type_name("N");
  add("--balance-threshold", options.balance_threshold,
      "Rebalance when the most particles on a rank, over the mean, exceed X")
      ->type_name("X");
  command.add_flag("--time-waiting", options.time_waiting,
                   "Meet before each exchange, so that the timings show waiting apart");
  add("--restart", options.restart,
      "Go on from this checkpoint, with its parameters; or from the latest in DIR, if there is one")
      ->type_name("FILE|latest");
  command.add_flag("--overwrite", options.overwrites, "Delete an earlier run's files in DIR")
      ->excludes("--restart");
}

}  // namespace

void Options::adopt(const Parameters& saved, std::int64_t saved_step) {
  const std::string source = "the checkpoint " + restart.string();
  if (saved.problem != parameters.problem) {
    throw Refusal(source + " is of " + saved.problem + ", not " + parameters.problem);
  }
  const auto compare = [&](const std::string& flag, auto asked, auto stored) {
    if (!given.contains(flag) || asked == stored) return;
    throw Refusal(flag + " is " + number_text(asked) + ", but " + source + " has " +
                  number_text(stored));
  };
  compare("--grid", parameters.grid, saved.grid);
  compare("--particles", parameters.particles, saved.particles);
  compare("--dt", parameters.dt, saved.dt);
  compare("--alpha", parameters.alpha, saved.alpha);
  require(steps >= saved_step, "--steps", steps,
          "at least " + number_text(saved_step) + ", the step of " + source);
  check(saved);
  parameters = saved;
}

std::optional<Options> parse_options(std::vector<std::string> arguments,
                                     const std::vector<Subcommand>& subcommands) {
  CLI::App app("Particle-in-cell problems on haloark. Run it under mpiexec.", "haloark-alpine");
  app.require_subcommand(0, 1);
  std::map<std::string, Options> options_of;
  std::string names;
  for (const auto& [name, summary, dt, alpha, steps] : subcommands) {
    Options& defaults = options_of[name];
    defaults.parameters = {.problem = name, .dt = dt, .alpha = alpha};
    defaults.steps = steps;
    defaults.out = std::string(name) + "-output";
    add_flags(*app.add_subcommand(name, summary), defaults);
    names.append(name).append(", ");
  }
  if (!parse(app, std::move(arguments))) return std::nullopt;
  if (app.get_subcommands().empty())
    throw Refusal("name a problem: " + names + "or ask for --help");

  const CLI::App& chosen = *app.get_subcommands().front();
  Options options = options_of.at(chosen.get_name());
  for (const CLI::Option* flag : chosen.parse_order()) options.given.insert(flag->get_name());
  require(!options.given.contains("--balance-threshold") || options.balance_threshold >= 1,
          "--balance-threshold", options.balance_threshold, "at least 1");
  check(options.parameters);
  require_within("--steps", options.steps, 0, max_count);
  for (const auto& [flag, count] :
       {std::pair("--checkpoint-every", options.checkpoint_every),
        std::pair("--openpmd-every", options.openpmd_every), std::pair("--keep", options.keep)}) {
    if (options.given.contains(flag)) require_within(flag, count, 1, max_count);
  }
  options.resumes = options.restart == "latest";
  if (options.resumes) options.restart.clear();
  return options;
}

}  // namespace alpine
