#include "timings.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <string>
#include <utility>

#include "ranks.hpp"

namespace alpine {

void Timings::end(std::string_view phase) {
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
  const auto line = [&](std::string_view phase, double sum) {
    std::printf("%-12s %9.3f %5.1f%%\n", std::string(phase).c_str(), sum / rank_count(),
                100 * sum / total);
  };
  std::printf("\n%-12s %9s %6s\n", "phase", "seconds", "share");
  for (std::size_t i = 0; i < phases_.size(); ++i) line(phases_[i], sums[i]);
  line("total", total);
  if (!times_waiting_) return;

  const auto sum_of = [&](std::initializer_list<std::string_view> chosen) {
    double sum = 0;
    for (std::size_t i = 0; i < phases_.size(); ++i) {
      if (std::ranges::find(chosen, phases_[i]) != chosen.end()) sum += sums[i];
    }
    return sum;
  };
  const double calls = sum_of({"migrate", "accumulate", "fill", "balance"});
  const double steps = total - sum_of({"start", "checkpoint", "openpmd", "wait"});
  if (calls > 0)
    std::printf("haloark's calls take %.1f%% of a step, waiting aside\n", 100 * calls / steps);
}

}  // namespace alpine
