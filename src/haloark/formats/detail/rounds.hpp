#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/comm/detail/sums.hpp"

namespace haloark::detail {

/// For collective I/O in which ranks have unequal numbers of things to move: in each round a rank
/// that has one left calls `prepare(number)`, and then all call `move(has_one)`. A failure in
/// either ends it on all ranks. Without a communicator, the rank works through its own by itself.
template <class Prepare, class Move>
void in_rounds(const Communicator* comm, std::size_t own, const Prepare& prepare,
               const Move& move) {
  const auto run_collectively = [&](const auto& work) {
    comm != nullptr ? comm->run_collectively(work) : work();
  };
  const std::size_t rounds =
      comm != nullptr ? reduced(*comm, static_cast<std::int64_t>(own), MPI_MAX) : own;
  for (std::size_t round = 0; round < rounds; ++round) {
    run_collectively([&] {
      if (round < own) prepare(round);
    });
    run_collectively([&] { move(round < own); });
  }
}

}  // namespace haloark::detail
