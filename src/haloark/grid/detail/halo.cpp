#include "haloark/grid/halo.hpp"

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/grid/basic_halo.hpp"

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
                                const Centring& centring, const ExchangeOp& op) {
    const Partition& partition = decomposition->partition();
    const int rank = decomposition->comm().rank();
    if (op.shift)
      return shift_pattern(partition, rank, {widths, stencil, centring}, *op.axis, *op.shift);
    return fill_pattern(partition, rank, {widths, stencil, centring, op.axis});
  };
  return std::make_shared<HaloExchanger>(exec, comm.handle(), decomposition->block_set(widths),
                                         std::nullopt, make_pattern, options.transport);
}

namespace {

Combine combine_for(Reduction reduction) {
  if (reduction == Reduction::sum) return Combine::add;
  return reduction == Reduction::minimum ? Combine::minimum : Combine::maximum;
}

}  // namespace

const TransportChoice& BasicHalo::transport() const { return exchanger_->transport(); }

Pending<> BasicHalo::begin_fill(std::optional<int> axis, const Fields& fields) {
  exchanger_->start({Label::fill, Combine::assign, axis}, fields.list());
  return Pending<>(exchanger_.shared());
}

void BasicHalo::shift_fields(int axis, std::int64_t cells, const Fields& fields) {
  exchanger_->start_together({Label::shift, Combine::assign, axis, cells}, fields.list());
  exchanger_->advance(Wait::yes);
}

Pending<> BasicHalo::begin_accumulate(Reduction reduction, const Fields& fields) {
  exchanger_->start({Label::accumulate, combine_for(reduction)}, fields.list());
  return Pending<>(exchanger_.shared());
}

}  // namespace haloark::detail
