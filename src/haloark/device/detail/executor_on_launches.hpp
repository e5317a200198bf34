#pragma once

#include <algorithm>

#include "haloark/core/detail/fail.hpp"
#include "haloark/device/detail/executor_on.hpp"

namespace haloark::detail {

/// A refused launch only leaves an error code behind. One that was there before is the caller's,
/// and stays there for the caller to find.
template <class Runtime>
template <class Queue>
void ExecutorOn<Runtime>::checked(Label label, const Queue& queue) const {
  const int before = runtime_.last_error();
  queue();
  const int after = runtime_.last_error();
  if (after != 0 && after != before)
    fail("cannot launch ", text(label), " on ", name(), ": ", runtime_.take_error());
}

/// Takes several launches where one would pass the runtime's limit.
template <class Runtime>
template <class Kernel>
void ExecutorOn<Runtime>::for_each(Label label, std::int64_t threads, Kernel kernel) const {
  const std::int64_t most = runtime_.most_threads();
  for (; kernel.first < threads; kernel.first += most) {
    checked(label,
            [&] { runtime_.for_each(label, std::min(most, threads - kernel.first), kernel); });
  }
}

template <class Runtime>
int ExecutorOn<Runtime>::host_shares([[maybe_unused]] std::int64_t worthwhile) const {
  if constexpr (Runtime::is_host) {
    // Asking for the number of threads is not free, so small work does not.
    if (worthwhile > 1)
      return static_cast<int>(
          std::min<std::int64_t>({worthwhile, runtime_.threads(), max_host_shares}));
  }
  return 1;
}

template <class Runtime>
void ExecutorOn<Runtime>::upload(std::byte* to, const std::byte* from_host,
                                 std::size_t bytes) const {
  if constexpr (Runtime::is_host) {
    std::copy_n(from_host, bytes, to);
  } else {
    runtime_.upload(to, from_host, bytes);
  }
}

template <class Runtime>
void ExecutorOn<Runtime>::download(std::byte* to_host, const std::byte* from,
                                   std::size_t bytes) const {
  if constexpr (Runtime::is_host) {
    std::copy_n(from, bytes, to_host);
  } else {
    runtime_.download(to_host, from, bytes);
  }
}

}  // namespace haloark::detail
