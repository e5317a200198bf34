#include "haloark/exchange/detail/turned_fields.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

using Item = FieldSet::Item;

bool has_bit(std::uint64_t bits, std::int64_t number) {
  return number < ComponentSet::limit && (bits >> number & 1U) != 0;
}

auto kind_of(const Item& item, const Turn& turn = {}) {
  const auto& [x, y, z] = item.along;
  const std::array counts{std::popcount(x), std::popcount(y), std::popcount(z)};
  return std::tuple(turn.there(item.centring), turn.there(counts), x | y | z, item.element,
                    item.shape);
}

/// How many scalars lie evenly spaced, in any layout.
std::int64_t innermost_extent(const Item& item) {
  std::int64_t extent = item.element.components;
  for (int axis = 2; axis >= 0 && extent == 1; --axis) extent = item.shape[axis];
  return extent;
}

}  // namespace

StridedArray turned_back(const StridedArray& array, const Turn& turn) {
  StridedArray turned = array;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t extent = turned.extents[axis] = array.extents[turn.axes[axis]];
    const std::int64_t stride = array.strides[turn.axes[axis]];
    turned.strides[axis] = turn.flipped[axis] ? -stride : stride;
    if (turn.flipped[axis]) turned.data += (extent - 1) * stride;
  }
  return turned;
}

StridedArray with_scalars(StridedArray array, const Components& run) {
  std::int64_t first = run.first;
  std::int64_t count = run.count;
  if (const std::int64_t own = array.element.components; own > 1) {
    array.data += first % own * array.element.scalar_bytes;
    array.element.components = static_cast<std::uint32_t>(std::exchange(count, 1));
    first /= own;
  }
  for (int axis = array.rank - 1; axis >= Patch::component_axis; --axis) {
    const std::int64_t extent = array.extents[axis];
    if (extent > 1) array.narrow(axis, first % extent, std::exchange(count, 1));
    first /= extent;
  }
  return array;
}

void TurnedFields::check_signs(std::span<const Route> routes, std::size_t item) const {
  const auto has_mirror = [](const Route& route) {
    return std::ranges::any_of(route.crossings,
                               [](const Crossing& one) { return one.mirror.has_value(); });
  };
  if (routes.size() == 1 || std::ranges::any_of(routes, has_mirror)) return;
  if (std::ranges::max(items_[item].odd) != 0 && std::ranges::max(items_[item].along) == 0) {
    fail("field number ", item + 1,
         " has `odd` components, but the Halo has no mirror; name those "
         "that change sign at a pole or a connection by `along`");
  }
}

std::size_t TurnedFields::field_across(const Crossing& crossing, std::size_t item) const {
  const auto own_kind = kind_of(items_[item]);
  const auto other_kind = kind_of(items_[item], crossing.turn);
  auto earlier = std::ranges::count_if(items_.first(item),
                                       [&](const Item& one) { return kind_of(one) == own_kind; });
  for (std::size_t other = 0; other < items_.size(); ++other) {
    if (kind_of(items_[other]) == other_kind && earlier-- == 0) return other;
  }
  fail("a connection swaps axes, so field number ", item + 1,
       " of this call needs a partner there, of its type and with its centring and `along` swapped "
       "likewise: pass all of a vector, or all the faces or edges, in one call");
}

std::size_t TurnedFields::field_at(const Route& route, std::size_t item) const {
  for (const Crossing& crossing : route.crossings) item = field_across(crossing, item);
  return item;
}

TurnedFields::Scalar TurnedFields::scalar_at(const Route& route, std::size_t item,
                                             std::int64_t number) const {
  bool negated = false;
  for (const Crossing& crossing : route.crossings) {
    const Item& here = items_[item];
    if (crossing.mirror) {
      negated = negated != has_bit(here.odd[*crossing.mirror], number);
      continue;
    }
    item = field_across(crossing, item);
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_bit(here.along[axis], number)) continue;
      std::uint64_t there = items_[item].along[crossing.turn.axes[axis]];
      for (int earlier = std::popcount(here.along[axis] & ((std::uint64_t{1} << number) - 1));
           earlier > 0; --earlier)
        there &= there - 1;
      number = std::countr_zero(there);
      negated = negated != crossing.negated[axis];
      break;
    }
  }
  return {number, negated};
}

std::vector<Components> TurnedFields::runs(std::size_t item) const {
  const Item& own = items_[item];
  std::uint64_t named = 0;
  for (const Item& other : items_) {
    if (other.element != own.element || other.shape != own.shape) continue;
    for (const std::uint64_t bits : other.along) named |= bits;
    for (const std::uint64_t bits : other.odd) named |= bits;
  }
  std::vector<Components> found;
  if (named == 0) return found;
  const std::int64_t line = innermost_extent(own);
  for (std::int64_t number = 0; number < own.components() * own.element.components; ++number) {
    if (number % line == 0 || has_bit(named, number) || has_bit(named, number - 1))
      found.push_back({number, 0});
    ++found.back().count;
  }
  return found;
}

}  // namespace haloark::detail
