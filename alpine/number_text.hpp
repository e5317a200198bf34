#pragma once

#include <array>
#include <charconv>
#include <string>

namespace alpine {

/// The shortest text that reads back as exactly this number, in any locale.
template <class Number>
std::string number_text(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

}  // namespace alpine
