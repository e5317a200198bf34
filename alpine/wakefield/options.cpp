#include "wakefield/options.hpp"

#include "flags.hpp"

namespace alpine::wakefield {
namespace {

void check(const Parameters& parameters) {
  // A coarser grid would not hold the laser's wave.
  require_within("--nx", parameters.nx, 256, 1 << 16);
  require(parameters.ny >= 1 && parameters.ny <= parameters.nx / 2, "--ny", parameters.ny,
          "from 1 to half of --nx, or the time step would be unstable");
  require(parameters.amplitude >= 0 && parameters.amplitude <= 4, "--amplitude",
          parameters.amplitude, "from 0 to 4");
}

}  // namespace

void Options::adopt(const Parameters& saved, std::int64_t saved_step) {
  check_saved("--nx", parameters.nx, saved.nx);
  check_saved("--ny", parameters.ny, saved.ny);
  check_saved("--amplitude", parameters.amplitude, saved.amplitude);
  check_saved_step(saved_step);
  check(saved);
  parameters = saved;
}

std::optional<Options> parse_options(std::vector<std::string> arguments) {
  CLI::App app("A laser pulse's wake in a plasma, on haloark. Run it under mpiexec.",
               "haloark-wakefield");
  Options options;
  options.steps = 1280;
  options.out = "wakefield-output";
  Parameters& parameters = options.parameters;
  add_flag_with_value(app, "--nx", parameters.nx, "Cells along the window")->capture_default_str();
  add_flag_with_value(app, "--ny", parameters.ny, "Cells across it")->capture_default_str();
  add_flag_with_value(app, "--amplitude", parameters.amplitude,
                      "The pulse's peak vector potential, a0")
      ->capture_default_str();
  options.add_flags_to(app);
  if (!parse(app, std::move(arguments))) return std::nullopt;
  options.finish_parsing(app);
  check(parameters);
  return options;
}

}  // namespace alpine::wakefield
