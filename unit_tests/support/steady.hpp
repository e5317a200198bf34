#pragma once

#include <functional>

#include "haloark/device/detail/executor.hpp"
#include "support/checks.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"

namespace support {

/// Runs an exchange again, and checks that it takes three launches, a fence and a message a peer.
/// One that `is_large` runs on all of OpenMP's threads, and Kokkos allocates for such a launch.
inline void expect_steady(int peers, const std::function<void()>& exchange, bool is_large = false) {
  exchange();
  const Shim before = shim();
  const Costs costs = platform().measure(exchange);
  EXPECT_LE(costs.launches, 3);
  EXPECT_LE(costs.fences, 1);
  EXPECT_EQ(costs.global_fences + costs.allocations, 0);
  EXPECT_EQ(shim().sends - before.sends, peers);
  EXPECT_EQ(shim().collectives, before.collectives);
  if (on_host() && !(is_large && exec().executor().name() == std::string("OpenMP"))) {
    EXPECT_EQ(heap_allocations(exchange), 0);
  }
}

}  // namespace support
