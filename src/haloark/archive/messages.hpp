#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>

#include "haloark/comm/transport.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/execution.hpp"

namespace haloark {

/// What a receive found.
struct Received {
  int source = MPI_PROC_NULL;
  int tag = MPI_ANY_TAG;
  std::size_t bytes = 0;
};

namespace detail {

struct ArchiveStorage;

struct Address {
  MPI_Comm comm;
  int rank;
  int tag;
};

Pending<> start_send(std::shared_ptr<ArchiveStorage> archive, const Execution& exec,
                     const Address& to, const TransportOptions& options);

Pending<Received> start_receive(std::shared_ptr<ArchiveStorage> archive, const Execution& exec,
                                const Address& from, const TransportOptions& options);

}  // namespace detail
}  // namespace haloark
