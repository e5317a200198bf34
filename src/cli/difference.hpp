#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "cli/statistics.hpp"

namespace haloark::cli {

/// Elements of a record in host memory.
struct Elements {
  const std::byte* data;
  std::int64_t stride;
};

/// Whether two elements are known to belong together.
enum class Match : bool { guessed, certain };

/// A column of each file, and how they differ so far.
struct Difference {
  Column a;
  Column b;
  /// A difference is relative to the larger of the two values, or to this if it is larger still.
  Wide least_scale = 0;
  Wide always_allowed = 0;
  /// B's values are compared in A's unit.
  std::pair<double, double> units{1, 1};

  std::string mismatch{};   // why their elements cannot be paired
  std::string attribute{};  // one in which they differ, whatever their values
  std::string doubt{};      // why a guess may have paired the wrong elements
  Wide worst = 0;
  Wide worst_relative = 0;  // of those beyond what is always allowed
  Wide worst_certain = 0;   // the same, without the guesses
  Wide squares_of_a = 0;
  Wide squares_of_b = 0;

  Wide in_unit_of_a(Wide y) const {
    return units.first == units.second ? y : y * units.second / units.first;
  }
  void add(const Elements& of_a, const Elements& of_b, std::int64_t count, Match match);
  void clear() { worst = worst_relative = worst_certain = squares_of_a = squares_of_b = 0; }

 private:
  /// Each gives the relative difference.
  Wide add(Wide x, Wide y);
  Wide add_numbers(const Elements& of_a, const Elements& of_b, std::int64_t count);
  Wide add_bytes(const Elements& of_a, const Elements& of_b, std::int64_t count);
};

/// Collective.
void combine_over_ranks(const Communicator& comm, std::span<Difference* const> differences);

}  // namespace haloark::cli
