#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include "haloark/device/attribute.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/exchange/field.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/particles/domain.hpp"
#include "haloark/particles/species.hpp"

namespace haloark {

/// The settings of `balance`.
struct BalanceOptions {
  /// No block is cut narrower than this many cells.
  std::int64_t least_width = 1;
  /// The axes that are not cut, such as `{false, false, true}`.
  Vector<bool, 3> keep_whole{};
  /// Cuts fall only on multiples of this many cells.
  std::int64_t cut_multiple = 1;
};

namespace detail {

/// Species need a domain. `weights` may be null.
DecompositionHandle balanced(const Executor& executor, const DecompositionImpl& decomposition,
                             const std::optional<Domain<3>>& domain,
                             std::span<const Species> species, const Field* weights,
                             const BalanceOptions& options);

}  // namespace detail

/// The largest of the ranks' loads over their mean, which is 1 at best, or if all are 0.
/// \collective
double imbalance(MPI_Comm comm, double load);

/// A decomposition of the same grid, with one block a rank, that gives each about the same load:
/// the sum of its particles' costs. Their positions or global cells are as for a Migration, and may
/// lie on any rank; those that a migration would remove or refuse do not count. Nothing moves.
/// \collective
template <int Dim>
Decomposition<Dim> balance(const Execution& exec, const Decomposition<Dim>& grid,
                           const std::type_identity_t<Domain<Dim>>& domain,
                           const SpeciesList& species, const BalanceOptions& options = {}) {
  return Decomposition<Dim>(detail::balanced(exec.executor(), *grid.impl(), detail::padded(domain),
                                             species.list(), nullptr, options));
}

/// The same for one species. \collective
template <int Dim>
Decomposition<Dim> balance(const Execution& exec, const Decomposition<Dim>& grid,
                           const std::type_identity_t<Domain<Dim>>& domain, std::size_t count,
                           const Attributes& positions, const BalanceOptions& options = {}) {
  return balance(exec, grid, domain,
                 Species{count, {positions.list().begin(), positions.list().end()}}, options);
}

/// The same, for a field on `grid` that holds each cell's cost: one finite number, not negative.
/// \collective
template <int Dim>
Decomposition<Dim> balance(const Execution& exec, const Decomposition<Dim>& grid,
                           const Field& weights, const BalanceOptions& options = {}) {
  return Decomposition<Dim>(
      detail::balanced(exec.executor(), *grid.impl(), {}, {}, &weights, options));
}

/// The same for the particles' and the cells' costs together. \collective
template <int Dim>
Decomposition<Dim> balance(const Execution& exec, const Decomposition<Dim>& grid,
                           const std::type_identity_t<Domain<Dim>>& domain,
                           const SpeciesList& species, const Field& weights,
                           const BalanceOptions& options = {}) {
  return Decomposition<Dim>(detail::balanced(exec.executor(), *grid.impl(), detail::padded(domain),
                                             species.list(), &weights, options));
}

}  // namespace haloark
