#pragma once

#include <memory>

#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/grid/detail/decomposition_impl.hpp"

// What Redistribution and BoxCopy have in common while they are made. All three are collective.
namespace haloark::detail {

/// Throws unless both are of one grid, on the same ranks. `verb` is for messages.
void check_same_grid(const DecompositionImpl& from, const DecompositionImpl& to, const char* verb);

/// For fields whose ghosts are inferred.
BlockSet block_set_of(const DecompositionImpl& decomposition, const Communicator& comm);

/// The blocks of `to` lie within `bounds`, and `targets` has this rank's.
std::shared_ptr<HaloExchanger> copy_exchanger(const Execution& exec,
                                              const DecompositionHandle& from,
                                              const std::shared_ptr<const Partition>& to,
                                              const Box3& bounds, BlockSet targets,
                                              const TransportOptions& options);

}  // namespace haloark::detail
