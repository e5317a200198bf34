#pragma once

#include <algorithm>

#include "haloark/archive/detail/device_kernels.hpp"
#include "haloark/archive/detail/host_kernels.hpp"
#include "haloark/device/detail/executor_on_launches.hpp"

namespace haloark::detail {

template <class Runtime>
void ExecutorOn<Runtime>::copy(Label label, std::span<const StridedCopy> copies,
                               [[maybe_unused]] const StridedCopy* resident,
                               [[maybe_unused]] const IndexCheck& check) const {
  if constexpr (Runtime::is_host) {
    const int shares = host_shares(worthwhile_shares(copies));
    runtime_.for_each_share(label, shares, [=](std::int64_t share) {
      move_on_host(copies, static_cast<int>(share), shares);
    });
  } else {
    const StridedCopy& last = copies.back();
    const int count = static_cast<int>(copies.size());
    const std::int64_t threads = last.first_thread + flat_threads(last);
    if (count == 1 && last.bytes() / last.word_bytes <= runtime_.most_threads()) {
      const Index3 extents{last.run_bytes / last.word_bytes, last.extents[0],
                           last.runs() / last.extents[0]};
      checked(label, [&] { runtime_.for_each(label, extents, CopyOne{last, check}); });
    } else if (count <= max_inline_copies) {
      CopyMany<InlineTable> kernel{{}, count, check};
      std::copy(copies.begin(), copies.end(), kernel.table.copies);
      for_each(label, threads, kernel);
    } else {
      for_each(label, threads, CopyMany<const StridedCopy*>{resident, count, check});
    }
  }
}

}  // namespace haloark::detail
