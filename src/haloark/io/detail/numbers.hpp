#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include "haloark/core/element.hpp"

// Scalars whose type is known only at run time, in host memory.
namespace haloark::detail {

/// Holds every 64-bit integer and every double exactly, on x86-64 and 64-bit Arm.
using Wide = long double;

/// From `lo` up to, but without, `hi`.
struct Interval {
  double lo = 0;
  double hi = 0;

  bool empty() const { return lo >= hi; }
  bool contains(Wide number) const { return number >= lo && number < hi; }

  /// `rounded`, unless rounding has carried it out; then the nearest number inside.
  template <class Real>
  Real kept_inside(Real rounded, Wide exact) const {
    if (contains(rounded) || !contains(exact)) return rounded;
    constexpr Real far = std::numeric_limits<Real>::infinity();
    const auto nearest = static_cast<Real>(exact);
    return contains(nearest) ? nearest : std::nextafter(nearest, nearest < lo ? far : -far);
  }
};

constexpr ElementType scalar_of(ElementType element) {
  element.components = 1;
  return element;
}

using Scalars = std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                           std::uint16_t, std::uint32_t, std::uint64_t, float, double, long double>;

template <class Visit>
void for_each_scalar(const Visit& visit) {
  std::apply([&](auto... zero) { (visit(zero), ...); }, Scalars{});
}

/// Calls `visit` with a zero of the type.
template <class Visit>
void with_scalar(const ElementType& type, const Visit& visit) {
  if (type.number == Number::opaque || type.number == Number::boolean) return visit(std::uint8_t{});
  for_each_scalar([&]<class T>(T zero) {
    if (element_type<T>() == scalar_of(type)) visit(zero);
  });
}

/// The inverse of `scalar_name`.
std::optional<ElementType> scalar_named(std::string_view name);
/// The inverse of `type_name`. Throws, naming the types, if there is no such one.
ElementType type_named(std::string_view name);

/// Whether `to` holds every value of `from`.
bool widens(const ElementType& to, const ElementType& from);

/// Reads scalars that lie `stride` bytes apart. Opaque bytes count as unsigned.
void read_numbers(const ElementType& type, const std::byte* from, std::int64_t stride,
                  std::span<Wide> numbers);

/// Writes them densely. A floating type rounds, but never out of `bounds`. A number that the type
/// cannot hold is an Error.
void write_numbers(const ElementType& type, std::span<const Wide> numbers, std::byte* to,
                   const Interval& bounds = {});

/// With `exactly`, a number that has to be rounded is an Error too.
void convert_numbers(const ElementType& to_type, std::byte* to, const ElementType& from_type,
                     const std::byte* from, std::int64_t scalars, const Interval& bounds = {},
                     bool exactly = false);

}  // namespace haloark::detail
