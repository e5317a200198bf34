#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace alpine {

/// A problem on the command line, with its defaults.
struct Subcommand {
  const char* name;
  const char* summary;
  double dt;
  double alpha;
  std::int64_t steps;
};

/// What defines a problem. A checkpoint holds these, and none of the other options.
struct Parameters {
  std::string problem;
  std::int64_t grid = 32;
  std::int64_t particles = 1 << 20;
  double dt = 0;
  double alpha = 0;
};

struct Options {
  Parameters parameters;
  std::int64_t steps = 0;
  std::int64_t checkpoint_every = 0;  // 0 for never
  std::int64_t openpmd_every = 0;
  std::int64_t keep = 0;         // 0 for all
  double balance_threshold = 0;  // 0 for never
  bool background = false;
  bool time_waiting = false;
  bool overwrites = false;
  std::filesystem::path out;
  std::filesystem::path restart;  // empty for a new start
  bool resumes = false;           // from the latest checkpoint in `out`, if there is one
  std::set<std::string> given;    // the flags that were on the command line

  /// Takes a checkpoint's parameters. Throws if a flag contradicts them.
  void adopt(const Parameters& saved, std::int64_t saved_step);
};

/// Throws Refusal on a bad value. Gives nothing if only help was asked for, which rank 0 prints.
std::optional<Options> parse_options(std::vector<std::string> arguments,
                                     const std::vector<Subcommand>& subcommands);

}  // namespace alpine
