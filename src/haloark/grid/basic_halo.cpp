#include "haloark/grid/basic_halo.hpp"

#include "haloark/core/fail.hpp"
#include "haloark/grid/courier.hpp"

namespace haloark::detail {
namespace {

Combine combine_for(Reduction reduction) {
  if (reduction == Reduction::sum) return Combine::add;
  return reduction == Reduction::minimum ? Combine::minimum : Combine::maximum;
}

}  // namespace

const TransportChoice& Exchanger::transport() const { return courier()->transport(); }

const std::shared_ptr<Courier>& Exchanger::courier() const {
  if (!courier_) fail("this object has been moved from");
  return courier_;
}

Pending<> BasicHalo::begin_fill(std::optional<int> axis, const Fields& fields) {
  courier()->start({Label::fill, Combine::assign, axis}, fields.list());
  return Pending<>(courier());
}

Pending<> BasicHalo::begin_accumulate(Reduction reduction, const Fields& fields) {
  courier()->start({Label::accumulate, combine_for(reduction)}, fields.list());
  return Pending<>(courier());
}

}  // namespace haloark::detail
