#include "haloark/grid/redistribution.hpp"

#include <algorithm>

#include "haloark/comm/sums.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/grid/courier.hpp"
#include "haloark/grid/ghost_widths.hpp"
#include "haloark/plan/grid_route.hpp"

namespace haloark::detail {
namespace {

Frame frame_of(const Layout& layout) { return {layout.grid(), layout.blocks(), {}, &layout}; }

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
  const auto all_hold_cells = [&](const Layout& layout) {
    const bool holds = !std::ranges::all_of(layout.blocks(), &Box3::empty);
    return reduced(from->comm(), holds ? 1 : 0, MPI_MIN) == 1;
  };
  return {frame_of(*from), frame_of(*to), plan, all_hold_cells(*from), all_hold_cells(*to)};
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
  std::vector<InferredGhosts> ghosts;
  comm.together([&] {
    const Frame source_frame = frame_of(*from);
    const Frame target_frame = frame_of(*to);
    Cargo cargo;
    cargo.load(exec.device(), errand, source_frame, sources.list(), target_frame, targets.list());
    cargo.check_apart(source_frame, sources.list(), &target_frame, targets.list());
    const std::size_t count = sources.list().size();
    for (std::size_t i = 0; i < 2 * count; ++i) {
      ghosts.push_back({concat(i < count ? "source" : "target", " number ", i % count + 1),
                        cargo.inferred()[i]});
    }
  });
  agree_on_ghosts(comm, ghosts);
  comm.together([&] { redistribution.run(sources, targets); });
}

}  // namespace haloark::detail
