#include "haloark/archive/detail/copy_batch.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include "haloark/archive/detail/device_kernels.hpp"

namespace haloark::detail {

void CopyBatch::upload_table(const Executor& executor) {
  std::int64_t threads = 0;
  for (StridedCopy& copy : copies_) {
    if (copy.earlier_terms == 0) threads += flat_threads(copy);
    copy.first_thread = threads - flat_threads(copy);
  }
  const std::span resident(pinned_.as<const StridedCopy>(), resident_copies_);
  if (copies_.size() > max_inline_copies && !std::ranges::equal(copies_, resident)) {
    const std::size_t bytes = std::span(copies_).size_bytes();
    resident_copies_ = 0;
    pinned_.make_room(executor, executor.staging_memory(), bytes);
    resident_.make_room(executor, executor.memory(), bytes);
    std::ranges::uninitialized_copy(copies_, std::span(pinned_.as<StridedCopy>(), copies_.size()));
    executor.upload(resident_.data(), pinned_.data(), bytes);
    resident_copies_ = copies_.size();
    if (fences_) executor.fence();
  }
  uploaded_ = true;
}

}  // namespace haloark::detail
