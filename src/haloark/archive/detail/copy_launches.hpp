#pragma once

#include <algorithm>

#include "haloark/archive/detail/device_kernels.hpp"
#include "haloark/device/detail/executor_on_launches.hpp"

namespace haloark::detail {

template <class Runtime>
void ExecutorOn<Runtime>::launch(const CopyLaunch& job) const {
  const std::int64_t threads = job.warps * warp_threads;
  if (job.copies.size() > max_inline_copies) {
    return for_each(
        job.label, threads,
        CopyWords<const DeviceCopy*>{job.resident, job.warp_words, job.stretch_shift, job.check});
  }
  CopyWords<InlineTable> kernel{{}, job.warp_words, job.stretch_shift, job.check};
  std::copy(job.copies.begin(), job.copies.end(), kernel.table.copies);
  for_each(job.label, threads, kernel);
}

}  // namespace haloark::detail
