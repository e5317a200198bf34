#pragma once

#include <cstdint>

#include "haloark/device/execution.hpp"

// What only tests that are linked to the simulated device can set.
namespace support {

struct Runtime {
  static constexpr int refused_launch = 9;

  std::int64_t most_threads = std::int64_t{1} << 30U;  // a longer launch is refused
  bool refuse_next_launch = false;
  int last_error = 0;
};

Runtime& runtime();

/// An instance on another GPU than that of `exec()`. Its index is 1.
haloark::Execution second_gpu();

}  // namespace support
