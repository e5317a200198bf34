#include "haloark/archive/row_marks.hpp"

#include <vector>

namespace haloark::detail {

RowCheck RowMarks::next_scatter(const Device& device, std::uint64_t rows) {
  const std::size_t bytes = rows * sizeof(std::uint32_t);
  const bool in_reach = memory_ == &device.memory() && marks_.gpu_index() == device.gpu_index();
  if (++scatters_ == 0 || !in_reach || bytes > marks_.size()) {
    marks_ = buffer_holding(device, std::vector<std::byte>(bytes + bytes / 4));
    memory_ = &device.memory();
    scatters_ = 1;
  }
  return {.marks = marks_.as<std::uint32_t>(), .rows = rows, .scatter = scatters_};
}

}  // namespace haloark::detail
