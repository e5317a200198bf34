#pragma once

#include <filesystem>
#include <optional>
#include <regex>
#include <string>
#include <vector>

namespace bench {

struct Options {
  bool csv = false;
  bool check_only = false;
  bool quick = false;
  bool callgrind = false;
  int scale = 1;
  std::filesystem::path folder = ".";
  std::regex filter{""};
  std::vector<std::string> contenders;
};

/// `contenders` are this build's, which all run unless some are chosen.
/// Throws on a bad value. Gives nothing if only help was asked for, which is printed if `speak`.
std::optional<Options> parse_options(int argc, char** argv,
                                     const std::vector<std::string>& contenders, bool speak);

}  // namespace bench
