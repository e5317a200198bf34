// Each rank reduces its own load to weights of cells, on the host. Balancing is rare enough for
// that.
#include "haloark/particles/balance.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "haloark/archive/detail/combine.hpp"
#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/comm/detail/stall_warning.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/ghost_widths.hpp"
#include "haloark/particles/detail/geometry.hpp"
#include "haloark/plan/detail/bisection.hpp"

namespace haloark {
namespace detail {
namespace {

/// Reads numbers of any type, last index fastest. `scratch` becomes pinned memory.
std::vector<double> read_numbers(const Executor& executor, const StridedArray& array,
                                 Buffer& scratch) {
  scratch.make_room(executor, executor.staging_memory(), array.bytes());
  launch(executor, Label::pack, strided_copy(dense(array, scratch.data()), array));
  executor.fence();  // the host reads them next
  std::vector<double> numbers(array.bytes() / array.element.bytes());
  with_any<Add>(array.element.number, array.element.scalar_bytes, [&]<class Rule>(Rule /*rule*/) {
    const auto* const stored = scratch.as<typename Rule::Scalar>();
    std::transform(stored, stored + numbers.size(), numbers.begin(),
                   [](auto one) { return static_cast<double>(one); });
  });
  return numbers;
}

std::optional<std::int64_t> cell_of(const Geometry& geometry, int number, double x) {
  const DomainAxis& axis = geometry.axis(number);
  if (!std::isfinite(x) || (!axis.contains(x) && axis.side_of(x) != Boundary::periodic))
    return std::nullopt;
  x = axis.wrapped(x);
  const std::int64_t cells = geometry.grid().cells[number];
  const double fraction = (x - axis.lo) / (axis.hi - axis.lo);
  const std::int64_t guess =
      std::min(static_cast<std::int64_t>(fraction * static_cast<double>(cells)), cells - 1);
  // Rounding may miss by one, and a lattice puts whole planes of particles on the edges.
  if (x < geometry.edge(number, guess)) return guess - 1;
  return x < geometry.edge(number, guess + 1) ? guess : guess + 1;
}

std::vector<WeightedCell> count_particles(const Executor& executor, const Geometry& geometry,
                                          std::int64_t count, const Positions& positions) {
  constexpr std::int64_t batch = 1 << 18;
  const Index3& size = geometry.grid().cells;
  std::unordered_map<std::int64_t, double> counts;
  Buffer scratch;
  for (std::int64_t first = 0; first < count; first += batch) {
    std::vector<std::int64_t> numbers(std::min(batch, count - first));  // negative once outside
    for (int axis = 0; axis < positions.dimensions; ++axis) {
      const StridedArray coordinates =
          rows(along(positions, axis, count), first, std::ssize(numbers));
      for (std::size_t i = 0; const double x : read_numbers(executor, coordinates, scratch)) {
        const auto cell = cell_of(geometry, axis, x);
        numbers[i] = cell && numbers[i] >= 0 ? numbers[i] * size[axis] + *cell : -1;
        ++i;
      }
    }
    for (const std::int64_t number : numbers) ++counts[number];
  }
  counts.erase(-1);
  std::vector<WeightedCell> cells;
  cells.reserve(counts.size());
  for (const auto& [number, weight] : counts) {
    cells.push_back(
        {{number / size[2] / size[1], number / size[2] % size[1], number % size[2]}, weight});
  }
  return cells;
}

std::vector<WeightedCell> read_weights(const Executor& executor,
                                       const DecompositionImpl& decomposition, const Field& weights,
                                       std::span<const Patch> patches) {
  std::vector<WeightedCell> cells;
  Buffer scratch;
  for (std::size_t block = 0; block < patches.size(); ++block) {
    const Patch& patch = patches[block];
    if (patch.empty()) continue;
    const std::string name = weights.views().front()->name();
    const ElementType& type = patch.array.element;
    if (!type.can_be_summed() || type.components * patch.components() != 1)
      fail("the weights in ", name, " must be one number a cell");
    const std::vector<double> numbers =
        read_numbers(executor, patch.select(decomposition.blocks()[block]), scratch);
    auto number = numbers.begin();
    for_each_index(decomposition.blocks()[block], [&](const Index3& cell) {
      const double weight = *number++;
      if (!std::isfinite(weight) || weight < 0) {
        fail("the weight of ", decomposition.grid().text({cell, cell + Index3::filled(1)}), " in ",
             name, " is ", weight, "; it must be finite and not negative");
      }
      if (weight > 0) cells.push_back({cell, weight});
    });
  }
  return cells;
}

template <class Weigh>
DecompositionHandle balanced(const DecompositionImpl& decomposition, const BalanceOptions& options,
                             const Weigh& weigh) {
  const Communicator& comm = decomposition.comm();
  check_usable(comm.handle());
  std::vector<WeightedCell> cells;
  comm.agree(failure_of([&] { cells = weigh(); }), fingerprint(0, options.least_width),
             "the least width");
  // MPI_Allreduce need not give every rank the same bits.
  const auto sum_over_ranks = [&](std::span<double> sums) {
    const auto count = static_cast<int>(sums.size());
    check_mpi(MPI_Reduce(comm.rank() == 0 ? MPI_IN_PLACE : sums.data(), sums.data(), count,
                         MPI_DOUBLE, MPI_SUM, 0, comm.handle()),
              "MPI_Reduce");
    check_mpi(MPI_Bcast(sums.data(), count, MPI_DOUBLE, 0, comm.handle()), "MPI_Bcast");
    if (!std::isfinite(std::accumulate(sums.begin(), sums.end(), 0.0)))
      fail("the sum of the weights overflows");
  };
  const std::vector<Box3> boxes =
      bisect(decomposition.grid(), comm.size(), options.least_width, cells, sum_over_ranks);
  return DecompositionImpl::from_boxes(comm.handle(), decomposition.grid(), {boxes[comm.rank()]});
}

}  // namespace

DecompositionHandle balance_particles(const Executor& executor,
                                      const DecompositionImpl& decomposition,
                                      const Domain<3>& domain, std::size_t count,
                                      const Attributes& positions, const BalanceOptions& options) {
  const Geometry geometry(decomposition, domain);
  return balanced(decomposition, options, [&] {
    check_particles(executor, count, positions.list(), false);
    return count_particles(executor, geometry, static_cast<std::int64_t>(count),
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
  return balanced(decomposition, options,
                  [&] { return read_weights(executor, decomposition, weights, patches); });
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
