#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace alpine {

/// Wall-clock time by phase. Every rank ends the same phases in the same order.
class Timings {
 public:
  /// Charges `phase` with the time since the last call.
  void end(const std::string& phase);

  /// Collective. Rank 0 prints each phase's mean over the ranks.
  void print() const;

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  std::vector<std::string> phases_;
  std::vector<double> seconds_;
};

}  // namespace alpine
