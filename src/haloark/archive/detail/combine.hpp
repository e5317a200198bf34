#pragma once

#include <cstdint>
#include <type_traits>

#include "haloark/archive/detail/strided_copy.hpp"
#include "haloark/core/detail/macros.hpp"

// How a copy that does not assign combines one scalar with another, on hosts and devices alike.
namespace haloark::detail {

template <class T>
struct Add {
  using Scalar = T;
  HALOARK_INLINE static T of(T a, T b) { return static_cast<T>(a + b); }
};

template <class T>
struct Replace {
  using Scalar = T;
  HALOARK_INLINE static T of(T /*a*/, T b) { return b; }
};

/// The least integer stays as it is.
template <class T>
HALOARK_INLINE T negative(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return -value;
  } else {
    return static_cast<T>(std::uint64_t{0} - static_cast<std::make_unsigned_t<T>>(value));
  }
}

/// A NaN on either side gives NaN, so that it cannot go unnoticed.
template <class T, bool greater>
struct Extreme {
  using Scalar = T;
  HALOARK_INLINE static T of(T a, T b) {
    const bool b_is_nan = b != b;  // NOLINT(misc-redundant-expression)
    return (greater ? b > a : b < a) || b_is_nan ? b : a;
  }
};
template <class T>
using Minimum = Extreme<T, false>;
template <class T>
using Maximum = Extreme<T, true>;

template <template <class> class Rule, class Visit>
HALOARK_INLINE void with_unsigned(int bytes, const Visit& visit) {
  switch (bytes) {
    case 8: return visit(Rule<std::uint64_t>());
    case 4: return visit(Rule<std::uint32_t>());
    case 2: return visit(Rule<std::uint16_t>());
    default: return visit(Rule<std::uint8_t>());
  }
}

template <template <class> class Rule, class Visit>
HALOARK_INLINE void with_floating(int bytes, const Visit& visit) {
  bytes == 8 ? visit(Rule<double>()) : visit(Rule<float>());
}

template <template <class> class Rule, class Visit>
HALOARK_INLINE void with_any(Number number, int bytes, const Visit& visit) {
  if (number == Number::floating) return with_floating<Rule>(bytes, visit);
  if (number == Number::unsigned_integer) return with_unsigned<Rule>(bytes, visit);
  switch (bytes) {
    case 8: return visit(Rule<std::int64_t>());
    case 4: return visit(Rule<std::int32_t>());
    case 2: return visit(Rule<std::int16_t>());
    default: return visit(Rule<std::int8_t>());
  }
}

/// Which of the terms from `first` to `last` of a listed sum has this row of the sources.
template <class Table>
HALOARK_INLINE std::uint32_t term_with(std::uint64_t row, const Table& copies, std::uint32_t first,
                                       std::uint32_t last) {
  for (std::uint32_t span = last + 1 - first; span > 1; span -= span / 2)
    first += copies[first + span / 2 - 1].row_limit <= row ? span / 2 : 0;
  return first;
}

/// Calls `visit` with the rule by which the copy combines terms. A mean adds them.
template <class Copy, class Visit>
HALOARK_INLINE void with_rule(const Copy& copy, const Visit& visit) {
  const int bytes = copy.word_bytes;
  if (copy.combine == Combine::minimum) return with_any<Minimum>(copy.number, bytes, visit);
  if (copy.combine == Combine::maximum) return with_any<Maximum>(copy.number, bytes, visit);
  // Unsigned sums give a signed type's bits too, and cannot overflow.
  copy.number == Number::floating ? with_floating<Add>(bytes, visit)
                                  : with_unsigned<Add>(bytes, visit);
}

}  // namespace haloark::detail
