#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run_options.hpp"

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

struct Options : RunOptions {
  Parameters parameters;

  /// Takes a checkpoint's parameters. Throws if a flag contradicts them.
  void adopt(const Parameters& saved, std::int64_t saved_step);
};

/// Throws Refusal on a bad value. Gives nothing if only help was asked for, which rank 0 prints.
std::optional<Options> parse_options(std::vector<std::string> arguments,
                                     const std::vector<Subcommand>& subcommands);

}  // namespace alpine
