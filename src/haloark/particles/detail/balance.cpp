#include "haloark/particles/balance.hpp"

#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <optional>

#include "haloark/comm/detail/stall_warning.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/ghost_widths.hpp"
#include "haloark/particles/detail/load.hpp"
#include "haloark/plan/detail/bisection.hpp"

namespace haloark {
namespace detail {
namespace {

/// Collective.
std::vector<Patch> patches_of(const Executor& executor, const DecompositionImpl& decomposition,
                              const Field& weights) {
  std::vector<Patch> patches;
  InferredGhosts ghosts{"the weights"};
  decomposition.comm().run_collectively([&] {
    ghosts.widths =
        append_patches(weights, decomposition.block_set(std::nullopt), executor, false, patches);
  });
  agree_on_ghosts(decomposition.comm(), {&ghosts, 1});
  return patches;
}

/// Collective. Sets `sums` to the loads of all ranks.
void weigh_together(const Communicator& comm, std::deque<Load>& loads,
                    std::span<const BisectionNode> tree, std::span<double> sums) {
  comm.run_collectively(
      [&] {
        for (Load& load : loads) load.add_to(tree, sums);
      },
      Met::yes);
  // MPI_Allreduce need not give every rank the same bits.
  const auto count = static_cast<int>(sums.size());
  check_mpi(MPI_Reduce(comm.rank() == 0 ? MPI_IN_PLACE : sums.data(), sums.data(), count,
                       MPI_DOUBLE, MPI_SUM, 0, comm.handle()),
            "MPI_Reduce");
  check_mpi(MPI_Bcast(sums.data(), count, MPI_DOUBLE, 0, comm.handle()), "MPI_Bcast");
  if (!std::isfinite(std::accumulate(sums.begin(), sums.end(), 0.0)))
    fail("the sum of the weights overflows");
}

}  // namespace

DecompositionHandle balanced(const Executor& executor, const DecompositionImpl& decomposition,
                             const std::optional<Domain<3>>& domain,
                             std::span<const Species> species, const Field* weights,
                             const BalanceOptions& options) {
  const Communicator& comm = decomposition.comm();
  const Grid& grid = decomposition.grid();
  check_usable(comm.handle());
  comm.agree({},
             fingerprint(0, options.least_width, options.keep_whole, options.cut_multiple,
                         domain.has_value(), weights != nullptr),
             "the least width, the other options, or what to balance");
  if (decomposition.partition().has_gaps())
    fail("`balance` cuts the whole grid anew, so it would fill the gaps: call balance_blocks");
  const std::optional<Geometry> geometry =
      domain ? std::optional(Geometry::agreed(comm, grid, *domain)) : std::nullopt;
  const std::vector<Patch> patches =
      weights != nullptr ? patches_of(executor, decomposition, *weights) : std::vector<Patch>();

  std::deque<Load> loads;
  comm.run_collectively(
      [&] {
        for (const Species& one : species) loads.emplace_back(executor, geometry.value(), one);
        if (weights == nullptr) return;
        loads.emplace_back(executor, decomposition, patches,
                           weights->views().empty() ? "" : weights->views().front()->name());
      },
      Met::yes);
  const std::vector<Box3> boxes =
      bisect(grid, comm.size(), {options.least_width, options.keep_whole, options.cut_multiple},
             [&](std::span<const BisectionNode> tree, std::span<double> sums) {
               weigh_together(comm, loads, tree, sums);
             });
  return DecompositionImpl::from_boxes(comm.handle(), grid, {boxes[comm.rank()]});
}

}  // namespace detail

double imbalance(MPI_Comm comm, double load) {
  detail::meet(comm);
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  std::array<double, 2> sums{load, std::isfinite(load) && load >= 0 ? 0.0 : 1.0};
  const auto reduce = [&](std::span<double> numbers, MPI_Op operation) {
    detail::wait_for_collective("MPI_Iallreduce", [&](auto* request) {
      return MPI_Iallreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()),
                            MPI_DOUBLE, operation, comm, request);
    });
  };
  reduce(sums, MPI_SUM);
  if (sums[1] > 0)
    detail::fail("a load must be finite and not negative, and ", sums[1], " of the ranks' are not");
  reduce({&load, 1}, MPI_MAX);
  return sums[0] > 0 ? load * ranks / sums[0] : 1;
}

}  // namespace haloark
