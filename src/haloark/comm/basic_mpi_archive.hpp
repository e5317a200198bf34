#pragma once

#include <mpi.h>

#include <cstddef>

#include "haloark/archive/basic_archive.hpp"
#include "haloark/comm/transport.hpp"
#include "haloark/core/pending.hpp"

namespace haloark {

/// What a receive found.
struct Received {
  int source = MPI_PROC_NULL;
  int tag = MPI_ANY_TAG;
  std::size_t bytes = 0;
};

namespace detail {

/// An Archive's messages. Its other members are those of BasicArchive.
class BasicMpiArchive : public BasicArchive {
 public:
  /// Sends all the bytes to `rank`. Like MPI_Send, it may wait for the matching receive. \message
  void send(MPI_Comm comm, int rank, int tag = 0, const TransportOptions& options = {}) {
    start_send(comm, rank, tag, options).finish();
  }
  void send(const Execution& exec, MPI_Comm comm, int rank, int tag = 0,
            const TransportOptions& options = {}) {
    start_send(exec, comm, rank, tag, options).finish();
  }

  /// Until the send is finished, the Archive can be read and sent again, but not changed. \message
  [[nodiscard]] Pending<> start_send(MPI_Comm comm, int rank, int tag = 0,
                                     const TransportOptions& options = {}) {
    return start_send(default_execution(), comm, rank, tag, options);
  }
  [[nodiscard]] Pending<> start_send(const Execution& exec, MPI_Comm comm, int rank, int tag = 0,
                                     const TransportOptions& options = {});

  /// Replaces the contents with what `rank` sends, whatever its size, and rewinds. MPI_ANY_SOURCE
  /// and MPI_ANY_TAG work. \message
  Received receive(MPI_Comm comm, int rank, int tag = 0, const TransportOptions& options = {}) {
    return start_receive(comm, rank, tag, options).finish();
  }
  Received receive(const Execution& exec, MPI_Comm comm, int rank, int tag = 0,
                   const TransportOptions& options = {}) {
    return start_receive(exec, comm, rank, tag, options).finish();
  }

  /// Until the receive is finished, the Archive cannot be used. It makes progress while this
  /// process tests or waits in any call of haloark's, but not in your own MPI calls. \message
  [[nodiscard]] Pending<Received> start_receive(MPI_Comm comm, int rank, int tag = 0,
                                                const TransportOptions& options = {}) {
    return start_receive(default_execution(), comm, rank, tag, options);
  }
  [[nodiscard]] Pending<Received> start_receive(const Execution& exec, MPI_Comm comm, int rank,
                                                int tag = 0, const TransportOptions& options = {});

  /// Gives every rank the root's contents, and rewinds on all. An Error is thrown on every rank.
  /// \collective
  void broadcast(MPI_Comm comm, int root, const TransportOptions& options = {}) {
    broadcast(default_execution(), comm, root, options);
  }
  void broadcast(const Execution& exec, MPI_Comm comm, int root,
                 const TransportOptions& options = {});

  /// The transport that a send or receive with these options would use. Needs MPI to be running.
  TransportChoice transport(const TransportOptions& options = {}) const;

  // For haloark's own use.
  using BasicArchive::BasicArchive;
};

}  // namespace detail
}  // namespace haloark
