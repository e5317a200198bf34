#include "haloark/particles/balance.hpp"

#include <array>
#include <cmath>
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

/// `find` sets the rank's load.
template <class Find>
DecompositionHandle balanced(const DecompositionImpl& decomposition, const BalanceOptions& options,
                             const Find& find) {
  const Communicator& comm = decomposition.comm();
  check_usable(comm.handle());
  std::optional<Load> load;
  comm.agree(failure_of([&] { find(load); }), fingerprint(0, options.least_width),
             "the least width");
  const auto weigh = [&](std::span<const BisectionNode> tree, std::span<double> sums) {
    comm.run_collectively([&] { load->weigh(tree, sums); }, Met::yes);
    // MPI_Allreduce need not give every rank the same bits.
    const auto count = static_cast<int>(sums.size());
    check_mpi(MPI_Reduce(comm.rank() == 0 ? MPI_IN_PLACE : sums.data(), sums.data(), count,
                         MPI_DOUBLE, MPI_SUM, 0, comm.handle()),
              "MPI_Reduce");
    check_mpi(MPI_Bcast(sums.data(), count, MPI_DOUBLE, 0, comm.handle()), "MPI_Bcast");
    if (!std::isfinite(std::accumulate(sums.begin(), sums.end(), 0.0)))
      fail("the sum of the weights overflows");
  };
  const std::vector<Box3> boxes =
      bisect(decomposition.grid(), comm.size(), options.least_width, weigh);
  return DecompositionImpl::from_boxes(comm.handle(), decomposition.grid(), {boxes[comm.rank()]});
}

}  // namespace

DecompositionHandle balance_particles(const Executor& executor,
                                      const DecompositionImpl& decomposition,
                                      const Domain<3>& domain, std::size_t count,
                                      const Attributes& positions, const BalanceOptions& options) {
  const Geometry geometry(decomposition, domain);
  return balanced(decomposition, options, [&](std::optional<Load>& load) {
    check_particles(executor, count, positions.list(), false);
    load.emplace(executor, geometry, static_cast<std::int64_t>(count),
                 geometry.positions_in(positions.list()));
  });
}

DecompositionHandle balance_weights(const Executor& executor,
                                    const DecompositionImpl& decomposition, const Field& weights,
                                    const BalanceOptions& options) {
  check_usable(decomposition.comm().handle());
  std::vector<Patch> patches;
  InferredGhosts ghosts{"the weights"};
  decomposition.comm().run_collectively([&] {
    ghosts.widths =
        append_patches(weights, decomposition.block_set(std::nullopt), executor, false, patches);
  });
  agree_on_ghosts(decomposition.comm(), {&ghosts, 1});
  return balanced(decomposition, options, [&](std::optional<Load>& load) {
    load.emplace(executor, decomposition, patches,
                 weights.views().empty() ? "" : weights.views().front()->name());
  });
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
