#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace haloark::cli {

enum class Command : std::uint8_t { inspect, verify, compare };

struct Options {
  Command command = Command::inspect;
  std::vector<std::filesystem::path> files;
  bool json = false;
  double tolerance = 0;
  double absolute_tolerance = 0;
};

/// Throws on a bad call. Gives nothing if only help was asked for, which is printed if `speak`.
std::optional<Options> parse_options(int argc, char** argv, bool speak);

}  // namespace haloark::cli
