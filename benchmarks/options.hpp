#pragma once

#include <filesystem>
#include <optional>
#include <regex>

namespace bench {

struct Options {
  bool csv = false;
  bool check_only = false;
  std::filesystem::path folder = ".";
  std::regex filter{""};
};

/// Throws on a bad value. Gives nothing if only help was asked for, which is printed if `speak`.
std::optional<Options> parse_options(int argc, char** argv, bool speak);

}  // namespace bench
