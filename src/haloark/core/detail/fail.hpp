#pragma once

#include <array>
#include <charconv>
#include <sstream>
#include <string>

#include "haloark/core/error.hpp"

namespace haloark::detail {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// Kept out of line, so that a check costs its caller one comparison.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

/// The shortest text that reads back as this number.
template <class Number>
std::string exact_text(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

/// "4 x 5 x 6"
template <class Extents>
std::string shape_text(const Extents& extents, int axes) {
  std::string text;
  for (int axis = 0; axis < axes; ++axis) text += concat(axis > 0 ? " x " : "", extents[axis]);
  return text;
}

}  // namespace haloark::detail
