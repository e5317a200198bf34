#include "haloark/grid/halo.hpp"

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"

namespace haloark::detail {

std::shared_ptr<HaloExchanger> halo_exchanger(const Execution& exec,
                                              const DecompositionHandle& decomposition,
                                              const Widths& widths, const HaloOptions& options) {
  const Communicator& comm = decomposition->comm();
  check_usable(comm.handle());
  comm.agree({}, fingerprint(0, widths, options.stencil), "the ghost widths or the stencil");
  check_widths(decomposition->grid(), widths);
  decomposition->note_halo(widths);
  const auto make_pattern = [decomposition, widths, stencil = options.stencil](
                                const Centring& centring, std::optional<int> axis) {
    return fill_pattern(decomposition->partition(), decomposition->comm().rank(),
                        {widths, stencil, centring, axis});
  };
  return std::make_shared<HaloExchanger>(exec, comm.handle(), decomposition->block_set(widths),
                                         std::nullopt, make_pattern, options.transport);
}

int checked_axis(int axis, int dimensions) {
  if (axis < 0 || axis >= dimensions)
    fail("there is no axis ", axis, " in a grid of ", dimensions, " dimensions");
  return axis;
}

}  // namespace haloark::detail
