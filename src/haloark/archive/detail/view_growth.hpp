#pragma once

#include "haloark/device/detail/any_view.hpp"

namespace haloark::detail {

/// Gives the caller's variable new storage, and copies the kept rows. It is finished on return.
void grow(const Executor& executor, const ViewHandle& view, const Growth& growth);

}  // namespace haloark::detail
