#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/comm/detail/count_table.hpp"
#include "haloark/comm/detail/stall_warning.hpp"

namespace haloark::detail {

/// Receives a message of any number of words, if one is there, appends them, and gives its sender.
std::optional<int> receive_words(const Communicator& comm, int source, int tag,
                                 std::vector<std::int64_t>& words);

/// Tells each rank who will send to it and how much, at a cost that depends on its peers and not
/// on the number of ranks: synchronous sends, then a non-blocking barrier (the NBX algorithm).
class SparseCountExchange {
 public:
  /// Collective. Gives what the senders have counted for this rank, but for those whose table has
  /// another width. Another collective must come between two calls, or a fast rank's next counts
  /// could be taken for these.
  const CountTable& run(const Communicator& comm, const CountTable& outgoing, StallWarning warning);

 private:
  std::vector<MPI_Request> requests_;
  std::vector<std::int64_t> words_;
  std::vector<std::pair<int, std::size_t>> senders_;  // and where their words start
  CountTable incoming_;
};

}  // namespace haloark::detail
