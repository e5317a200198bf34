#include "haloark/io/detail/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <limits>

#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/entry.hpp"

namespace haloark::detail {
namespace {

template <class T>
bool holds(Wide number) {
  using Limits = std::numeric_limits<T>;
  const bool in_range = number >= Limits::lowest() && number <= Limits::max();
  if constexpr (Limits::is_integer) {
    return in_range && static_cast<T>(number) == number;
  } else {
    return in_range || !std::isfinite(number);
  }
}

[[noreturn]] void refuse_number(Wide number, const ElementType& type) {
  const bool is_whole = std::abs(number) < 0x1p64L && number == std::trunc(number);
  fail("it holds ", std::setprecision(is_whole ? 20 : 6), number, ", which does not fit ",
       scalar_name(type));
}

}  // namespace

std::optional<ElementType> scalar_named(std::string_view name) {
  std::optional<ElementType> found;
  const auto consider = [&]<class T>(T /*zero*/) {
    if (scalar_name(element_type<T>()) == name) found = element_type<T>();
  };
  for_each_scalar(consider);
  consider(bool{});
  consider(std::byte{});
  return found;
}

ElementType type_named(std::string_view name) {
  const std::size_t cross = name.find('x');
  std::optional<ElementType> type = scalar_named(name.substr(0, cross));
  if (type && cross != std::string_view::npos) {
    const char* const end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + cross + 1, end, type->components);
    if (parsed.ptr != end || parsed.ec != std::errc{} || !is_possible({}, *type)) type.reset();
  }
  if (!type) {
    fail('"', name, "\" is not a type; name one like float32, float64x3, int16, uint64 or bool");
  }
  return *type;
}

bool widens(const ElementType& to, const ElementType& from) {
  if (to.number == Number::boolean || from.number == Number::boolean)
    return from.number == Number::boolean;
  bool holds_all = false;
  with_scalar(to, [&]<class To>(To /*zero*/) {
    with_scalar(from, [&]<class From>(From /*zero*/) {
      using Wider = std::numeric_limits<To>;
      using Own = std::numeric_limits<From>;
      holds_all = Wider::digits >= Own::digits && (Wider::is_signed || !Own::is_signed) &&
                  (Own::is_integer || !Wider::is_integer);
    });
  });
  return holds_all;
}

void read_numbers(const ElementType& type, const std::byte* from, std::int64_t stride,
                  std::span<Wide> numbers) {
  with_scalar(type, [&](auto scalar) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      std::memcpy(&scalar, from + i * stride, sizeof scalar);
      numbers[i] = scalar;
    }
  });
}

void write_numbers(const ElementType& type, std::span<const Wide> numbers, std::byte* to,
                   const Interval& bounds) {
  with_scalar(type, [&]<class T>(T scalar) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Wide number = numbers[i];
      if (!holds<T>(number) || (type.number == Number::boolean && number > 1))
        refuse_number(number, type);
      scalar = static_cast<T>(number);
      if constexpr (std::is_floating_point_v<T>) {
        if (!bounds.empty()) scalar = bounds.kept_inside(scalar, number);
      }
      std::memcpy(to + i * sizeof scalar, &scalar, sizeof scalar);
    }
  });
}

void convert_numbers(const ElementType& to_type, std::byte* to, const ElementType& from_type,
                     const std::byte* from, std::int64_t scalars, const Interval& bounds,
                     bool exactly) {
  std::array<Wide, 512> batch{};
  std::array<Wide, 512> written{};
  for (std::int64_t done = 0; done < scalars; done += std::ssize(batch)) {
    const auto numbers = std::span(batch).first(std::min(std::ssize(batch), scalars - done));
    read_numbers(from_type, from + done * from_type.scalar_bytes, from_type.scalar_bytes, numbers);
    write_numbers(to_type, numbers, to + done * to_type.scalar_bytes, bounds);
    if (!exactly) continue;
    read_numbers(to_type, to + done * to_type.scalar_bytes, to_type.scalar_bytes,
                 std::span(written).first(numbers.size()));
    const auto rounded = std::ranges::mismatch(numbers, written).in1;
    if (rounded != numbers.end()) refuse_number(*rounded, to_type);
  }
}

}  // namespace haloark::detail
