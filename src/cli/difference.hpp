#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "cli/statistics.hpp"

namespace haloark::cli {

/// Elements of a record in host memory.
struct Elements {
  const std::byte* data;
  std::int64_t stride;
};

/// A column of each file, and how they differ so far.
struct Difference {
  Column a;
  Column b;
  /// A difference is relative to the larger of the two values, or to this if it is larger still.
  Wide least_scale = 0;
  Wide always_allowed = 0;

  std::string mismatch{};  // why their elements cannot be paired
  Wide worst = 0;
  Wide worst_relative = 0;  // of those beyond what is always allowed
  Wide squares_of_a = 0;
  Wide squares_of_b = 0;

  void add(const Elements& of_a, const Elements& of_b, std::int64_t count);

 private:
  void add(Wide x, Wide y);
};

/// Collective.
void combine_over_ranks(const Communicator& comm, std::span<Difference> differences);

}  // namespace haloark::cli
