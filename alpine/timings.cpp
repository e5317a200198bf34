#include "timings.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <utility>

#include "ranks.hpp"

namespace alpine {

void Timings::end(const std::string& phase) {
  const std::size_t index = std::ranges::find(phases_, phase) - phases_.begin();
  if (index == phases_.size()) {
    phases_.push_back(phase);
    seconds_.push_back(0);
  }
  const auto now = std::chrono::steady_clock::now();
  seconds_[index] += std::chrono::duration<double>(now - std::exchange(last_, now)).count();
}

void Timings::print() const {
  std::vector<double> sums = seconds_;
  sum_over_ranks(sums);
  if (!is_first_rank()) return;

  const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
  const auto line = [&](const std::string& phase, double sum) {
    std::printf("%-12s %9.3f %5.1f%%\n", phase.c_str(), sum / rank_count(), 100 * sum / total);
  };
  std::printf("\n%-12s %9s %6s\n", "phase", "seconds", "share");
  for (std::size_t i = 0; i < phases_.size(); ++i) line(phases_[i], sums[i]);
  line("total", total);
}

}  // namespace alpine
