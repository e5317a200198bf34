#pragma once

#include "haloark/comm/detail/backend.hpp"

namespace haloark::detail {

/// A rank's message to itself is unpacked where it was packed.
std::unique_ptr<Backend> make_own_rank_backend(const Executor& executor, const Communicator& comm,
                                               Protocol protocol, std::span<const int> neighbours,
                                               TransportConfig& config);

}  // namespace haloark::detail
