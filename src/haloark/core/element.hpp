#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "haloark/core/vector.hpp"

namespace haloark {

/// Specialise this to declare that T is `components` values of `scalar_type` and nothing else:
///
///     template <> struct haloark::ElementTraits<Colour> {
///       using scalar_type = float;
///       static constexpr int components = 4;
///     };
///
/// T can then be summed, has a named type in checkpoints, and need not be trivially copyable.
/// Without a specialisation, a trivially copyable T travels as plain bytes.
template <class T>
struct ElementTraits {};

template <class T, int Dim>
struct ElementTraits<Vector<T, Dim>> {
  using scalar_type = T;
  static constexpr int components = Dim;
};

template <class T, std::size_t N>
  requires(N > 0)
struct ElementTraits<std::array<T, N>> : ElementTraits<Vector<T, N>> {};

template <class T, std::size_t N>
struct ElementTraits<T[N]> : ElementTraits<Vector<T, N>> {};

template <class T>
struct ElementTraits<std::complex<T>> : ElementTraits<Vector<T, 2>> {};

namespace detail {

enum class Number : std::uint8_t { opaque, boolean, signed_integer, unsigned_integer, floating };

/// An element as compiled code sees it: `components` scalars of `scalar_bytes` each.
struct ElementType {
  Number number = Number::opaque;
  std::uint8_t scalar_bytes = 1;
  std::uint32_t components = 1;

  constexpr std::int64_t bytes() const { return std::int64_t{scalar_bytes} * components; }

  /// GPUs have no long double, and a sum must give the same bits everywhere.
  constexpr bool can_be_summed() const {
    return number != Number::opaque && number != Number::boolean && scalar_bytes <= 8;
  }

  friend constexpr bool operator==(const ElementType&, const ElementType&) = default;
};

/// "float64", "int32", "bool", or "byte" for an opaque type.
std::string scalar_name(const ElementType& type);

/// "float64" or "float64x3".
std::string type_name(const ElementType& type);

template <class T>
constexpr Number number_of() {
  if (std::is_same_v<T, bool>) return Number::boolean;
  if (std::is_floating_point_v<T>) return Number::floating;
  return std::is_signed_v<T> ? Number::signed_integer : Number::unsigned_integer;
}

template <class T>
constexpr ElementType element_type() {
  if constexpr (requires { typename ElementTraits<T>::scalar_type; }) {
    using Part = typename ElementTraits<T>::scalar_type;
    static_assert(sizeof(T) == sizeof(Part) * ElementTraits<T>::components,
                  "haloark: ElementTraits must account for every byte of the type");
    ElementType type = element_type<Part>();
    type.components *= ElementTraits<T>::components;
    return type;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {number_of<T>(), sizeof(T), 1};
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                  "haloark: an element must be trivially copyable or have haloark::ElementTraits");
    return {Number::opaque, 1, sizeof(T)};
  }
}

}  // namespace detail
}  // namespace haloark
