#pragma once

#include "haloark/comm/detail/backend.hpp"

namespace haloark::detail {

/// A BackendFactory. Between host ranks on one node, one packs a message into shared memory and the
/// other unpacks it from there. MPI carries only a flag that says it is ready.
std::unique_ptr<Backend> make_shared_memory_backend(const Executor& executor,
                                                    const Communicator& comm, Protocol protocol,
                                                    std::span<const int> neighbours,
                                                    TransportConfig& config);

}  // namespace haloark::detail
