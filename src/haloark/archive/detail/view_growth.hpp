#pragma once

#include <cstdint>
#include <span>

#include "haloark/device/attribute.hpp"

namespace haloark::detail {

/// Gives the caller's variable new storage, and copies the kept rows. It is finished on return.
void grow(const Executor& executor, const ViewHandle& view, const Growth& growth);

// The function given to one View's `growing` may set the other slices of its call anew. So such
// owners grow first, and only then is it known whether those have room.

inline bool has_owner(const Attribute& attribute) {
  return attribute.view().grow_owner() != nullptr;
}

/// Throws unless `view` has that many rows, or can get them in a call that may have an owner.
void check_room(const ViewHandle& view, std::uint64_t rows, bool beside_an_owner);

/// Grows the owners of those that have fewer than `least` rows.
void grow_owners(const Executor& executor, std::span<const Attribute> attributes,
                 std::int64_t least, std::int64_t rows);

}  // namespace haloark::detail
