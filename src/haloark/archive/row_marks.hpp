#pragma once

#include <cstdint>

#include "haloark/device/buffer.hpp"
#include "haloark/device/row_check.hpp"

namespace haloark::detail {

/// Remembers which scatter last wrote each row, so that one which names a row twice is found
/// without a pass to clear anything.
class RowMarks {
 public:
  /// For the next scatter into Views of that many rows. Growing fences.
  RowCheck next_scatter(const Device& device, std::uint64_t rows);

 private:
  Buffer marks_;
  const Memory* memory_ = nullptr;
  std::uint32_t scatters_ = 0;
};

}  // namespace haloark::detail
