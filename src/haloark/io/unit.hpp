#pragma once

#include <array>

namespace haloark {

/// What a record's numbers mean.
struct Unit {
  double si = 1;  ///< a stored value times this is in SI units
  /// The powers of length, mass, time, current, temperature, amount and luminous intensity.
  std::array<double, 7> dimension{};
  double time_offset = 0;  ///< from the record's or the iteration's time, in its unit
};

}  // namespace haloark
