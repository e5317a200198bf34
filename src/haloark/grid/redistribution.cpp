#include "haloark/grid/redistribution.hpp"

#include "haloark/core/fail.hpp"
#include "haloark/grid/courier.hpp"
#include "haloark/plan/grid_route.hpp"

namespace haloark::detail {
namespace {

Itinerary itinerary_between(const Layout::Pointer& from, const Layout::Pointer& to) {
  check_usable(from->comm().handle());
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(from->comm().handle(), to->comm().handle(), &likeness);
  const auto failure = failure_of([&] {
    if (likeness == MPI_IDENT || likeness == MPI_CONGRUENT) return;
    fail("cannot redistribute: the decompositions must be on the same ranks, in the same order");
  });
  from->comm().agree(failure, to->signature(), "which decomposition to redistribute to");
  const Grid& grid = from->grid();
  if (grid.cells != to->grid().cells) {
    fail("cannot redistribute a grid of ", shape_text(grid.cells, grid.dimensions), " to one of ",
         shape_text(to->grid().cells, grid.dimensions));
  }
  if (grid != to->grid()) fail("cannot redistribute: the grids differ in which axes are periodic");
  const auto plan = [from, to](const Centring& centring, std::optional<int> /*axis*/) {
    return redistribution_route(from->partition(), to->partition(), from->comm().rank(), centring);
  };
  return {{grid, from->blocks()}, Frame{grid, to->blocks()}, plan};
}

constexpr Errand errand{Label::redistribute};

}  // namespace

BasicRedistribution::BasicRedistribution(const Execution& exec, const Layout::Pointer& from,
                                         const Layout::Pointer& to,
                                         const RedistributionOptions& options)
    : Exchanger(std::make_shared<Courier>(exec, from->comm().handle(), itinerary_between(from, to),
                                          options.transport)) {}

Pending<> BasicRedistribution::start(const Fields& sources, const Fields& targets) {
  courier()->start(errand, sources.list(), targets.list());
  return Pending<>(courier());
}

void redistribute_once(const Execution& exec, const Layout::Pointer& from,
                       const Layout::Pointer& to, const Fields& sources, const Fields& targets,
                       const RedistributionOptions& options) {
  BasicRedistribution redistribution(exec, from, to, options);
  const Communicator& comm = from->comm();
  // Checked first, so that every rank hears the cause itself and nothing moves.
  comm.together([&] {
    Cargo().load(exec.device(), errand, {from->grid(), from->blocks()}, sources.list(),
                 {to->grid(), to->blocks()}, targets.list());
  });
  comm.together([&] { redistribution.run(sources, targets); });
}

}  // namespace haloark::detail
