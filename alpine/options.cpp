#include "options.hpp"

#include <cmath>
#include <map>

#include "flags.hpp"

namespace alpine {
namespace {

constexpr std::int64_t max_grid = 1 << 16;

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

  add("--dt", parameters.dt, "The time step")->capture_default_str();
  add("--alpha", parameters.alpha, "The perturbation's amplitude")->capture_default_str();
  options.add_flags_to(command);
}

}  // namespace

void Options::adopt(const Parameters& saved, std::int64_t saved_step) {
  if (saved.problem != parameters.problem) {
    throw Refusal(source() + " is of " + saved.problem + ", not " + parameters.problem);
  }

  check_saved("--grid", parameters.grid, saved.grid);
  check_saved("--particles", parameters.particles, saved.particles);
  check_saved("--dt", parameters.dt, saved.dt);
  check_saved("--alpha", parameters.alpha, saved.alpha);
  check_saved_step(saved_step);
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
  options.finish_parsing(chosen);
  check(options.parameters);
  return options;
}

}  // namespace alpine
