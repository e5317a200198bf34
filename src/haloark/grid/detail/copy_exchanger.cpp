#include "haloark/grid/detail/copy_exchanger.hpp"

#include <algorithm>

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {

void check_same_grid(const DecompositionImpl& from, const DecompositionImpl& to, const char* verb) {
  check_usable(from.comm().handle());
  from.comm().agree(failure_of([&] { check_same_ranks(from, to); }), to.signature(),
                    concat("which decomposition to ", verb, " to"));
  const Grid& grid = from.grid();
  if (grid.cells != to.grid().cells) {
    fail("cannot ", verb, " a grid of ", shape_text(grid.cells, grid.dimensions), " to one of ",
         shape_text(to.grid().cells, grid.dimensions));
  }
  if (grid != to.grid()) fail("cannot ", verb, ": the grids differ in which axes are periodic");
}

BlockSet block_set_of(const DecompositionImpl& decomposition, const Communicator& comm) {
  BlockSet set = decomposition.block_set(std::nullopt);
  set.on_every_rank =
      reduced(comm, std::ranges::all_of(set.blocks, &Box3::empty) ? 0 : 1, MPI_MIN) == 1;
  return set;
}

std::shared_ptr<HaloExchanger> copy_exchanger(const Execution& exec,
                                              const DecompositionHandle& from,
                                              const std::shared_ptr<const Partition>& to,
                                              const Box3& bounds, BlockSet targets,
                                              const TransportOptions& options) {
  const auto make_pattern = [from, to, bounds](const Centring& centring, const ExchangeOp& op) {
    CommPattern pattern =
        copy_pattern(from->partition(), *to, bounds, from->comm().rank(), centring);
    if (op.flow == Flow::back) return reversed(std::move(pattern));
    return op.combine == Combine::assign ? pattern : adding(std::move(pattern));
  };
  BlockSet sources = block_set_of(*from, from->comm());
  return std::make_shared<HaloExchanger>(exec, from->comm().handle(), std::move(sources),
                                         std::move(targets), make_pattern, options);
}

}  // namespace haloark::detail
