#include "haloark/exchange/signs.hpp"

#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/grid.hpp"

namespace haloark {

void ComponentSet::insert(int component) {
  if (component < 0 || component >= limit)
    detail::fail("only the components 0 to ", limit - 1, " can change sign, not ", component);
  bits_ |= std::uint64_t{1} << component;
}

void Parity::insert(const OddAt& mirror) {
  for (const Side side : {Side::lower, Side::upper}) {
    if (mirror.side.value_or(side) != side) continue;
    const int number = 2 * detail::checked_axis(mirror.axis, 3) + (side == Side::upper ? 1 : 0);
    odd_[number] |= mirror.components.bits();
    named_ |= 1 << number;
  }
}

}  // namespace haloark
