#pragma once

#include <chrono>
#include <string>

#include "cli/commands.hpp"

namespace haloark::cli {

/// A line on standard error, once the work has taken a while, if that is a terminal or --progress
/// asks. Rank 0 shows its own share, which stands for all.
class Progress {
 public:
  Progress(const Communicator& comm, const Options& options, std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Wipes the line.
  ~Progress();

  /// Expects the chosen records to be read that many times.
  void follow(FileReader& reader, int passes = 1);

 private:
  using Clock = std::chrono::steady_clock;

  void advance(std::int64_t bytes);

  const Options& options_;
  std::string activity_;
  int ranks_;
  bool is_wanted_;
  bool is_shown_ = false;
  Clock::time_point next_;
  long double expected_ = 0;
  long double done_ = 0;
  std::vector<FileReader*> readers_;
};

}  // namespace haloark::cli
