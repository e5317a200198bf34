#pragma once

#include <algorithm>

#include "haloark/core/detail/arithmetic.hpp"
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
void ExecutorOn<Runtime>::for_each([[maybe_unused]] Label label,
                                   [[maybe_unused]] std::int64_t threads,
                                   [[maybe_unused]] Kernel kernel) const {
  if constexpr (!Runtime::is_host) {
    const std::int64_t most = runtime_.most_threads();
    for (; kernel.first < threads; kernel.first += most) {
      checked(label,
              [&] { runtime_.for_each(label, std::min(most, threads - kernel.first), kernel); });
    }
  }
}

/// Each element of the scan takes `width` of the kernel's `items`: more than it asks for where one
/// launch would pass the runtime's limit.
template <class Runtime>
template <class Kernel>
void ExecutorOn<Runtime>::scan([[maybe_unused]] Label label, [[maybe_unused]] Kernel kernel) const {
  if constexpr (!Runtime::is_host) {
    kernel.width *= divide_up(divide_up(kernel.items, kernel.width), runtime_.most_threads());
    checked(label, [&] { runtime_.scan(label, divide_up(kernel.items, kernel.width), kernel); });
  }
}

template <class Runtime>
int ExecutorOn<Runtime>::host_threads() const {
  if constexpr (Runtime::is_host) {
    return runtime_.threads();
  } else {
    return 1;
  }
}

template <class Runtime>
void ExecutorOn<Runtime>::run_shares([[maybe_unused]] Label label, [[maybe_unused]] int shares,
                                     [[maybe_unused]] const std::function<void(int)>& work) const {
  if constexpr (Runtime::is_host) runtime_.for_each_share(label, shares, work);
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
