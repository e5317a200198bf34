#pragma once

#include <cstdint>
#include <ctime>
#include <functional>

#include "gray_scott/options.hpp"

namespace gray_scott {

/// This rank's time in one kind of work.
struct Stopwatch {
  void time(const std::function<void()>& work);

  double total = 0;
  double longest = 0;
  std::int64_t count = 0;
};

/// rdbench's JSON report. It starts its clock when it is made.
struct Report {
  void print(const Options& options) const;

  std::time_t start = std::time(nullptr);
  Stopwatch io;
  Stopwatch computing;
  std::int64_t files = 0;
};

}  // namespace gray_scott
