#pragma once

#include <chrono>
#include <string_view>
#include <vector>

namespace alpine {

/// Wall-clock time by phase. Every rank ends the same phases in the same order.
class Timings {
 public:
  /// To tell waiting from communication, the ranks can meet before each exchange.
  explicit Timings(bool times_waiting) : times_waiting_(times_waiting) {}

  bool times_waiting() const { return times_waiting_; }

  /// Charges `phase`, which is a literal, with the time since the last call.
  void end(std::string_view phase);

  /// Collective. Rank 0 prints each phase's mean over the ranks.
  void print() const;

 private:
  bool times_waiting_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  std::vector<std::string_view> phases_;
  std::vector<double> seconds_;
};

}  // namespace alpine
