// An Archive's `serialize` and `deserialize`. Each call checks everything, grows what is short,
// queues one launch and moves the cursor. With `Wait::yes` it also fences.
#pragma once

#include <cstddef>
#include <span>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/attribute.hpp"
#include "haloark/device/execution.hpp"

namespace haloark::detail {

struct ArchiveState;

void transfer_range(ArchiveState& archive, Direction direction, const Execution& exec, Wait wait,
                    std::span<const Attribute> views, std::size_t offset, std::size_t count);
void transfer_listed(ArchiveState& archive, Direction direction, const Execution& exec, Wait wait,
                     std::span<const Attribute> views, const ViewHandle& indices,
                     std::size_t count);
void transfer_box(ArchiveState& archive, Direction direction, const Execution& exec, Wait wait,
                  std::span<const Attribute> views, const Selection& box);

}  // namespace haloark::detail
