#include "haloark/grid/halo.hpp"

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/grid/courier.hpp"

namespace haloark::detail {

HaloCore::HaloCore(const Execution& exec, const Layout& layout, const Widths& widths,
                   const HaloOptions& options) {
  const Communicator& comm = layout.comm();
  check_usable(comm.handle());
  comm.agree({}, fingerprint(0, widths), "the ghost widths");
  Route route = fill_route(layout.partition(), comm.rank(), widths);
  ghosted_ = grown(layout.owned(), widths);
  const Frame frame{layout.grid().dimensions, ghosted_, layout.owned().empty()};
  courier_ =
      std::make_shared<Courier>(exec, comm.handle(), std::move(route), frame, options.transport);
}

Pending<> HaloCore::start_fill(std::span<const Field> fields) {
  courier().start(Errand::fill, fields);
  return Pending<>(courier_);
}

Pending<> HaloCore::start_accumulate(std::span<const Field> fields) {
  courier().start(Errand::accumulate, fields);
  return Pending<>(courier_);
}

const TransportChoice& HaloCore::transport() const { return courier().transport(); }

Courier& HaloCore::courier() const {
  if (!courier_) fail("this Halo has been moved from");
  return *courier_;
}

}  // namespace haloark::detail
