#include "haloark/grid/basic_halo.hpp"

#include "haloark/exchange/detail/halo_exchanger.hpp"

namespace haloark::detail {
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

Pending<> BasicHalo::begin_accumulate(Reduction reduction, const Fields& fields) {
  exchanger_->start({Label::accumulate, combine_for(reduction)}, fields.list());
  return Pending<>(exchanger_.shared());
}

}  // namespace haloark::detail
