#include "haloark/grid/redistribution.hpp"

#include <algorithm>

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/ghost_widths.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {
namespace {

/// Collective.
BlockSet block_set_of(const DecompositionImpl& decomposition, const Communicator& comm) {
  BlockSet set = decomposition.block_set(std::nullopt);
  set.on_every_rank =
      reduced(comm, std::ranges::all_of(set.blocks, &Box3::empty) ? 0 : 1, MPI_MIN) == 1;
  return set;
}

/// Collective.
void check_same_grid(const DecompositionImpl& from, const DecompositionImpl& to) {
  check_usable(from.comm().handle());
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(from.comm().handle(), to.comm().handle(), &likeness);
  const auto failure = failure_of([&] {
    if (likeness == MPI_IDENT || likeness == MPI_CONGRUENT) return;
    fail("cannot redistribute: the decompositions must be on the same ranks, in the same order");
  });
  from.comm().agree(failure, to.signature(), "which decomposition to redistribute to");
  const Grid& grid = from.grid();
  if (grid.cells != to.grid().cells) {
    fail("cannot redistribute a grid of ", shape_text(grid.cells, grid.dimensions), " to one of ",
         shape_text(to.grid().cells, grid.dimensions));
  }
  if (grid != to.grid()) fail("cannot redistribute: the grids differ in which axes are periodic");
}

constexpr ExchangeOp op{Label::redistribute};

}  // namespace

BasicRedistribution::BasicRedistribution(const Execution& exec, const DecompositionHandle& from,
                                         const DecompositionHandle& to,
                                         const RedistributionOptions& options) {
  check_same_grid(*from, *to);
  const auto make_pattern = [from, to](const Centring& centring, const ExchangeOp& /*op*/) {
    return redistribution_pattern(from->partition(), to->partition(), from->comm().rank(),
                                  centring);
  };
  BlockSet sources = block_set_of(*from, from->comm());
  BlockSet targets = block_set_of(*to, from->comm());
  exchanger_ = std::make_shared<HaloExchanger>(exec, from->comm().handle(), std::move(sources),
                                               std::move(targets), make_pattern, options.transport);
}

const TransportChoice& BasicRedistribution::transport() const { return exchanger_->transport(); }

Pending<> BasicRedistribution::start(const Fields& sources, const Fields& targets) {
  exchanger_->start(op, sources.list(), targets.list());
  return Pending<>(exchanger_.shared());
}

void redistribute_once(const Execution& exec, const DecompositionHandle& from,
                       const DecompositionHandle& to, const Fields& sources, const Fields& targets,
                       const RedistributionOptions& options) {
  BasicRedistribution redistribution(exec, from, to, options);
  const Communicator& comm = from->comm();
  // Checked first, so that every rank hears the cause itself and nothing moves.
  std::vector<InferredGhosts> ghosts;
  comm.run_collectively([&] {
    FieldSet fields;
    fields.locate(exec.executor(), op, from->block_set(std::nullopt), sources.list(),
                  to->block_set(std::nullopt), targets.list());
    fields.check_apart(sources.list(), targets.list());
    const std::size_t count = sources.list().size();
    for (std::size_t i = 0; i < 2 * count; ++i) {
      ghosts.push_back({concat(i < count ? "source" : "target", " number ", i % count + 1),
                        fields.inferred()[i]});
    }
  });
  agree_on_ghosts(comm, ghosts);
  comm.run_collectively([&] { redistribution.run(sources, targets); });
}

}  // namespace haloark::detail
