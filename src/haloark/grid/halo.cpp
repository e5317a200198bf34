#include "haloark/grid/halo.hpp"

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/grid/courier.hpp"

namespace haloark::detail {

std::shared_ptr<Courier> halo_courier(const Execution& exec, const Layout::Pointer& layout,
                                      const Widths& widths, const HaloOptions& options) {
  const Communicator& comm = layout->comm();
  check_usable(comm.handle());
  comm.agree({}, fingerprint(0, widths, options.stencil), "the ghost widths or the stencil");
  check_widths(layout->grid(), widths);
  layout->note_halo(widths);
  const auto plan = [layout, widths, stencil = options.stencil](const Centring& centring,
                                                                std::optional<int> axis) {
    return fill_route(layout->partition(), layout->comm().rank(),
                      {widths, stencil, centring, axis});
  };
  const Frame frame{layout->grid(), layout->blocks(), widths};
  return std::make_shared<Courier>(exec, comm.handle(), Itinerary{frame, std::nullopt, plan},
                                   options.transport);
}

int checked_axis(int axis, int dimensions) {
  if (axis < 0 || axis >= dimensions)
    fail("there is no axis ", axis, " in a grid of ", dimensions, " dimensions");
  return axis;
}

}  // namespace haloark::detail
