#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run_options.hpp"

namespace alpine::wakefield {

/// What defines the problem. A checkpoint holds these, and none of the other options.
struct Parameters {
  std::int64_t nx = 512;
  std::int64_t ny = 64;
  double amplitude = 1;
};

struct Options : RunOptions {
  Parameters parameters;

  /// Takes a checkpoint's parameters. Throws if a flag contradicts them.
  void adopt(const Parameters& saved, std::int64_t saved_step);
};

/// Throws Refusal on a bad value. Gives nothing if only help was asked for, which rank 0 prints.
std::optional<Options> parse_options(std::vector<std::string> arguments);

}  // namespace alpine::wakefield
