#include "haloark/archive/detail/copy_batch.hpp"

#include <algorithm>
#include <span>

namespace haloark::detail {

void CopyBatch::upload_table(const Executor& executor) {
  make_device_copies(copies_, table_);
  launch_ = assign_warps(table_);
  const std::span resident(resident_.on_host<const DeviceCopy>(), resident_copies_);
  if (table_.size() > max_inline_copies && !std::ranges::equal(table_, resident)) {
    resident_copies_ = 0;
    resident_.assign(executor, launch_.copies);
    resident_copies_ = table_.size();
    if (fences_) executor.fence();
  }
  launch_.resident = resident_.on_device<const DeviceCopy>();
  uploaded_ = true;
}

void CopyBatch::run_on_device(const Executor& executor, Label label, const IndexCheck& check) {
  prepare(executor);
  launch_.label = label;
  launch_.check = check;
  executor.launch(launch_);
}

// A copy that has to be cut takes a launch for each part, so that it needs no table.
void launch(const Executor& executor, Label label, const StridedCopy& copy) {
  if (copy.bytes() == 0) return;
  if (executor.is_host()) return move_on_host(executor, label, {&copy, 1});
  std::vector<DeviceCopy> parts;
  make_device_copies({&copy, 1}, parts);
  for (DeviceCopy& part : parts) {
    CopyLaunch job = assign_warps({&part, 1});
    job.label = label;
    executor.launch(job);
  }
}

}  // namespace haloark::detail
