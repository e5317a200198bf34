#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "haloark/comm/detail/communicator.hpp"

namespace haloark::detail {

/// Collective. Rank 0 writes each rank's bytes in turn, unless it has none. What
/// `write` throws is thrown on rank 0 at the end.
///
/// It takes the place of MPI-IO on NFS, which is safe there only if locks reach every node, and
/// which waits for ever if we hold one. One node can keep NFS's one server busy.
void write_on_first_rank(const Communicator& comm, std::span<const std::byte> bytes,
                         const std::function<void(int rank, const std::byte*)>& write);

}  // namespace haloark::detail
