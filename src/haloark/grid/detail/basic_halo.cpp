#include "haloark/grid/basic_halo.hpp"

#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"

namespace haloark::detail {
namespace {

Combine combine_for(Reduction reduction) {
  switch (reduction) {
    case Reduction::sum: return Combine::add;
    case Reduction::minimum: return Combine::minimum;
    case Reduction::maximum: return Combine::maximum;
    case Reduction::mean: return Combine::mean;
    default: return Combine::assign;
  }
}

}  // namespace

const TransportChoice& BasicHalo::transport() const { return exchanger_->transport(); }

Pending<> BasicHalo::begin_fill(std::optional<int> axis, const Fields& fields) {
  exchanger_->start({.label = Label::fill, .axis = axis, .layers = layers_}, fields.list());
  return Pending<>(exchanger_.shared());
}

void BasicHalo::shift_fields(int axis, std::int64_t cells, const Fields& fields) {
  exchanger_->start_together({.label = Label::shift, .axis = axis, .shift = cells}, fields.list());
  exchanger_->advance(Wait::yes);
}

Pending<> BasicHalo::begin_accumulate(Reduction reduction, const Fields& fields) {
  if (reduction == Reduction::mean || reduction == Reduction::owner)
    fail(
        "`accumulate` takes a sum, a minimum or a maximum; the mean and the owner's value are for "
        "`sync`");
  exchanger_->start({.label = Label::accumulate,
                     .combine = combine_for(reduction),
                     .flow = Flow::back,
                     .layers = layers_},
                    fields.list());
  return Pending<>(exchanger_.shared());
}

Pending<> begin_sync(const Handle<HaloExchanger>& exchanger, Reduction reduction,
                     const Fields& fields) {
  exchanger->start({Label::sync, combine_for(reduction), Flow::shared}, fields.list());
  return Pending<>(exchanger.shared());
}

}  // namespace haloark::detail
