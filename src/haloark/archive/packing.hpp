#pragma once

#include <span>

#include "haloark/archive/selection.hpp"
#include "haloark/core/pending.hpp"

namespace haloark::detail {

struct ArchiveStorage;

enum class Direction : bool { pack, unpack };

/// Checks everything, grows what is short, queues one launch and moves the cursor. With
/// `Wait::yes` it also fences.
template <Direction direction, class Selection>
void move_elements(ArchiveStorage& archive, const Execution& exec, std::span<const Attribute> views,
                   const Selection& selection, Wait wait);

/// Throws if a device kernel has met an index out of range since the last call.
void report_row_fault(ArchiveStorage& archive);

}  // namespace haloark::detail
