#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

#include "number_text.hpp"
#include "ranks.hpp"

namespace CLI {
class App;
}

namespace alpine {

inline constexpr std::int64_t max_count = std::int64_t{1} << 48;

/// How a particle-in-cell program runs, whatever its problem.
struct RunOptions {
  std::int64_t steps = 0;
  std::int64_t checkpoint_every = 0;  // 0 for never
  std::int64_t openpmd_every = 0;
  std::int64_t keep = 0;         // 0 for all
  double balance_threshold = 0;  // 0 for never
  bool background = false;
  bool compress = false;
  bool time_waiting = false;
  bool overwrites = false;
  std::filesystem::path out;
  std::filesystem::path restart;  // empty for a new start
  bool resumes = false;           // from the latest checkpoint in `out`, if there is one
  std::set<std::string> given;    // the flags that were on the command line

  /// `steps` and `out` have their defaults by then.
  void add_flags_to(CLI::App& command);
  /// After the command has been parsed. Throws Refusal on a bad value.
  void finish_parsing(const CLI::App& command);

  // These throw if the checkpoint contradicts a flag.
  std::string source() const { return "the checkpoint " + restart.string(); }
  void check_saved_step(std::int64_t step) const;
  template <class Number>
  void check_saved(const std::string& flag, Number asked, Number saved) const {
    if (!given.contains(flag) || asked == saved) return;
    throw Refusal(flag + " is " + number_text(asked) + ", but " + source() + " has " +
                  number_text(saved));
  }
};

}  // namespace alpine
