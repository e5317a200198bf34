#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haloark/comm/detail/sparse_count_exchange.hpp"

namespace haloark::detail {

/// What SparseCountExchange and Communicator::agree do for all ranks, among neighbours alone. Each
/// neighbour has this rank among its own, and all make both calls, in order, whatever they hear.
class NeighborAgreement {
 public:
  /// Gives the neighbours their counts, or this rank's failure. The table has only neighbours.
  const CountTable& swap_counts(const Communicator& comm, std::span<const int> neighbours,
                                const CountTable& outgoing,
                                const std::optional<std::string>& failure, std::uint64_t signature,
                                StallWarning warning);
  /// After that, the failure of the lowest neighbour that has one.
  const std::optional<std::string>& failure() const { return failure_; }
  /// The lowest that has none, but another signature.
  std::optional<int> dissenter() const { return dissenter_; }

  /// Gives the neighbours that are not ready, rising.
  std::span<const int> swap_readiness(const Communicator& comm, std::span<const int> neighbours,
                                      bool ready, StallWarning warning);

 private:
  /// Sends each neighbour an equal part of `outbox_`, and calls `take(rank, words)` for each.
  template <class Take>
  void swap(const Communicator& comm, std::span<const int> neighbours, StallWarning& warning,
            const Take& take);

  std::vector<MPI_Request> requests_;
  std::vector<std::int64_t> outbox_;
  std::vector<std::int64_t> inbox_;
  CountTable incoming_;
  std::optional<std::string> failure_;
  std::optional<int> dissenter_;
  std::vector<int> unready_;
};

}  // namespace haloark::detail
