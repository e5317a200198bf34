#pragma once

#include <cstdint>
#include <functional>
#include <vector>

// RapidCheck, behind two calls, so that one file pays for its headers.
namespace support {

/// Inside a property: a number from `lo` to `hi`, both included, which shrinks towards `lo`.
std::int64_t draw(std::int64_t lo, std::int64_t hi);

inline bool draw_flag() { return draw(0, 1) == 1; }

template <class T>
T draw_from(const std::vector<T>& choices) {
  return choices[draw(0, std::ssize(choices) - 1)];
}

/// Fails the test, with the smallest draws found, unless `holds` is true in each of `trials`.
/// Every rank gets the same draws, so a collective property must give all the same answer.
void check_property(int trials, const std::function<bool()>& holds);

}  // namespace support
