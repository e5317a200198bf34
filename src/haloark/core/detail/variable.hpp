#pragma once

#include <cstdint>

namespace haloark::detail {

/// A caller's variable that a list refers to. If two entries found different contents in one, it is
/// a loop's, and the earlier contents are gone.
struct Variable {
  const void* address = nullptr;  // null for a temporary, which the list keeps
  std::uint64_t contents = 0;     // a fingerprint, from when the entry was made
  std::uint64_t kind = 0;         // only entries of one kind are compared

  bool is_reused_in(const Variable& other) const {
    return address == other.address && address != nullptr && kind == other.kind &&
           contents != other.contents;
  }
};

inline constexpr const char* why_a_variable_is_reused =
    " were made from one variable with different contents, as in a loop. A list refers to its "
    "variables: give each entry its own, which outlives the list, or a temporary";

}  // namespace haloark::detail
