#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/comm/detail/stall_warning.hpp"

namespace haloark::detail {

struct PeerCount {
  int rank = 0;
  std::int64_t count = 0;
};

/// Tells each rank who will send to it and how much, at a cost that depends on its peers and not
/// on the number of ranks: synchronous sends, then a non-blocking barrier (the NBX algorithm).
class SparseCountExchange {
 public:
  /// Collective. Returns the senders by rising rank. Another collective must come between two
  /// calls, or a fast rank's next counts could be taken for these.
  std::span<const PeerCount> run(const Communicator& comm, std::span<const PeerCount> outgoing,
                                 StallWarning warning);

 private:
  void receive_arrived(const Communicator& comm);

  std::vector<MPI_Request> requests_;
  std::vector<PeerCount> incoming_;
};

}  // namespace haloark::detail
