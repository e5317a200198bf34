#include "options.hpp"

#include <CLI/CLI.hpp>
#include <stdexcept>
#include <string>

namespace bench {

std::optional<Options> parse_options(int argc, char** argv,
                                     const std::vector<std::string>& contenders, bool speak) {
  Options options;
  std::string filter;
  CLI::App app("Times haloark beside hand-written code. Run it under mpiexec -n 2.",
               "haloark-bench");
  CLI::Option* const csv =
      app.add_flag("--csv", options.csv, "Print case,contender,median_seconds");
  app.add_option("--filter", filter, "Run the cases whose name contains a match")
      ->type_name("REGEX");
  app.add_option("--contenders", options.contenders, "Set up and run only these")
      ->type_name("A,B")
      ->delimiter(',')
      ->check(CLI::IsMember(contenders));
  app.add_flag("--quick", options.quick, "Take fewer samples");
  app.add_option(
         "--scale", options.scale,
         "Multiply the number of particles in each case that migrates, balances or has ghosts")
      ->type_name("N")
      ->check(CLI::Range(1, 10));
  CLI::Option* const check = app.add_flag("--check", options.check_only,
                                          "Check every contender's result, and time nothing");
  check->excludes(csv);
  app.add_flag("--callgrind", options.callgrind,
               "Time nothing, and make warm runs inside bench::counted_run")
      ->excludes(csv, check);
  app.add_option("--folder", options.folder, "Where the cases with files write, and then clear up")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
  try {
    app.parse(argc, argv);
    options.filter = filter;
  } catch (const CLI::Success& help) {
    if (speak) app.exit(help);
    return std::nullopt;
  } catch (const std::regex_error& error) {
    throw std::invalid_argument("--filter \"" + filter +
                                "\" is not a regular expression: " + error.what());
  }
  if (options.contenders.empty()) options.contenders = contenders;
  return options;
}

}  // namespace bench
