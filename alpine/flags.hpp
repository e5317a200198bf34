#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "number_text.hpp"
#include "ranks.hpp"

// What the programs' command lines share. A bad value is a Refusal.
namespace alpine {

template <class Number>
void require(bool holds, const std::string& flag, Number value, const std::string& rule) {
  if (!holds) throw Refusal(flag + " is " + number_text(value) + "; it must be " + rule);
}

inline void require_within(const std::string& flag, std::int64_t value, std::int64_t lo,
                           std::int64_t hi) {
  require(value >= lo && value <= hi, flag, value,
          "from " + number_text(lo) + " to " + number_text(hi));
}

template <class Value>
CLI::Option* add_flag_with_value(CLI::App& command, const char* flag, Value& value,
                                 const char* meaning) {
  // Without the check, CLI11 reads an empty argument as 0.
  return command.add_option(flag, value, meaning)->check([](const std::string& text) {
    return text.empty() ? "the value is empty" : "";
  });
}

/// False if only help was asked for, which rank 0 prints.
inline bool parse(CLI::App& app, std::vector<std::string> arguments) {
  app.footer("Arguments that start with --kokkos- go to Kokkos.");
  try {
    std::ranges::reverse(arguments);  // as CLI11 wants them
    app.parse(arguments);
  } catch (const CLI::Success& help) {
    if (is_first_rank()) app.exit(help);
    return false;
  } catch (const CLI::ParseError& error) {
    throw Refusal(error.what());
  }
  return true;
}

}  // namespace alpine
