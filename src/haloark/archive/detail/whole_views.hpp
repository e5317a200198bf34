// Copies between whole Views of any rank, for `write` and `read`.
#pragma once

#include <functional>

#include "haloark/archive/detail/strided_copy.hpp"

namespace haloark::detail {

/// Visits copies that together assign one array to another of the same shape. A kernel has four
/// axes, so an array with more takes several.
void for_each_copy(const AnyRankArray& to, const AnyRankArray& from,
                   const std::function<void(const StridedCopy&)>& visit);

/// Runs those copies in the calling thread.
void copy_whole_on_host(const AnyRankArray& to, const AnyRankArray& from);

/// Whether they share an element. Beyond rank 5 it is enough that their spans meet.
bool overlap(const AnyRankArray& a, const AnyRankArray& b);

}  // namespace haloark::detail
