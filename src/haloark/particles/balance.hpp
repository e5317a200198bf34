#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "haloark/device/attribute.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/exchange/field.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/particles/domain.hpp"

namespace haloark {

/// The settings of `balance`.
struct BalanceOptions {
  /// No block is cut narrower than this many cells.
  std::int64_t least_width = 1;
};

namespace detail {

DecompositionHandle balance_particles(const Executor& executor,
                                      const DecompositionImpl& decomposition,
                                      const Domain<3>& domain, std::size_t count,
                                      const Attributes& positions, const BalanceOptions& options);
DecompositionHandle balance_weights(const Executor& executor,
                                    const DecompositionImpl& decomposition, const Field& weights,
                                    const BalanceOptions& options);

}  // namespace detail

/// The largest of the ranks' loads over their mean, which is 1 at best, or if all are 0.
/// \collective
double imbalance(MPI_Comm comm, double load);

/// A decomposition of the same grid, with one block a rank, that gives each about as
/// many particles. The positions are as for a Migration, and may lie on any rank; those that a
/// migration would remove or refuse do not count. Nothing moves. \collective
template <int Dim>
Decomposition<Dim> balance(const Execution& exec, const Decomposition<Dim>& grid,
                           const std::type_identity_t<Domain<Dim>>& domain, std::size_t count,
                           const Attributes& positions, const BalanceOptions& options = {}) {
  return Decomposition<Dim>(detail::balance_particles(
      exec.executor(), *grid.impl(), detail::padded(domain), count, positions, options));
}

/// The same, for a field on `grid` that holds each cell's cost: one finite number, not negative.
/// \collective
template <int Dim>
Decomposition<Dim> balance(const Execution& exec, const Decomposition<Dim>& grid,
                           const Field& weights, const BalanceOptions& options = {}) {
  return Decomposition<Dim>(
      detail::balance_weights(exec.executor(), *grid.impl(), weights, options));
}

}  // namespace haloark
