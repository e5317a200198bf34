#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <cmath>

#include "haloark/core/fail.hpp"

namespace haloark::cli {

std::optional<Options> parse_options(int argc, char** argv, bool speak) {
  Options options;
  std::string first;
  std::string second;
  CLI::App app("Looks into haloark's files. It runs with or without mpiexec.", "haloark");
  app.footer(
      "Exit codes: 0 good or equal, 1 damaged or different, 2 a bad call or an unreadable file.");
  const auto add = [&](const char* name, Command command, const char* meaning) -> CLI::App& {
    return *app.add_subcommand(name, meaning)->callback([&options, command] {
      options.command = command;
    });
  };

  CLI::App& inspect = add("inspect", Command::inspect, "List the records, with their statistics");
  inspect.add_option("FILE", first)->required();
  inspect.add_flag("--json", options.json, "Print one JSON object instead of a table");

  add("verify", Command::verify, "Check every byte of a checkpoint")
      .add_option("FILE", first)
      ->required();

  CLI::App& compare = add("compare", Command::compare, "Compare two files, element by element");
  compare.add_option("A", first)->required();
  compare.add_option("B", second)->required();
  // Without the check, CLI11 reads an empty argument as 0.
  const auto given = [](const std::string& text) {
    return text.empty() ? "the value is empty" : "";
  };
  compare
      .add_option("--tolerance", options.tolerance,
                  "The difference allowed, relative to the larger value or to A's root mean square")
      ->check(given);
  compare
      .add_option("--absolute-tolerance", options.absolute_tolerance,
                  "A difference that is always allowed")
      ->check(given);

  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    if (speak) app.exit(help);
    return std::nullopt;
  }
  if (app.get_subcommands().empty()) {
    detail::fail("name a command: inspect, verify or compare (or ask for --help)");
  }
  for (const double tolerance : {options.tolerance, options.absolute_tolerance}) {
    if (std::isfinite(tolerance) && tolerance >= 0) continue;
    detail::fail("a --tolerance must be finite and not negative, not ", tolerance);
  }
  options.files = {first, second};
  return options;
}

}  // namespace haloark::cli
