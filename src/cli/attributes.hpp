#pragma once

#include <string>
#include <utility>

#include "cli/commands.hpp"

// What a file says that a record's numbers mean.
namespace haloark::cli {

/// Their `unitSI`. Both are 1 if they are the same, or if a file has no units.
std::pair<double, double> units_of(const Entry& a, const Entry& b);

/// The name of an attribute that both have, and by which equal numbers would mean different things.
/// Empty if there is none. Lengths and times may differ by a relative `tolerance`.
std::string differing_attribute(const Entry& a, const Entry& b, double tolerance);

/// The same for two checkpoints' centring and walls, which the other formats do not keep.
std::string differing_points(const Entry& a, const Entry& b);

}  // namespace haloark::cli
