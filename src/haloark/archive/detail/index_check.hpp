#pragma once

#include <cstdint>

#include "haloark/device/detail/atomics.hpp"

namespace haloark::detail {

/// Where a kernel reports a bad entry of an index list. It skips one that is out of range.
struct IndexFault {
  std::uint64_t entry = 0;
  bool raised = false;
  bool repeated = false;  // or out of range
};

/// What a launch needs to check a user's index list.
struct IndexCheck {
  IndexFault* fault = nullptr;     // in staging memory; null if the list is trusted
  std::uint32_t* marks = nullptr;  // the last scatter that named each row
  std::uint64_t rows = 0;          // that have marks
  std::uint32_t scatter = 0;

  /// Marks the row, and says whether this scatter has done so before.
  HALOARK_INLINE bool repeats(std::uint64_t row) const {
    return row < rows && atomic_exchange(marks[row], scatter) == scatter;
  }
};

}  // namespace haloark::detail
