#pragma once

// All that differs between GPU vendors: their memory spaces, how a process numbers its GPUs, their
// plain allocation, and where a refused launch leaves its error.
#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <stdexcept>

#include "haloark/device/detail/executor.hpp"

#if defined(KOKKOS_ENABLE_SYCL)
#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>
#endif

namespace haloark::detail {

#if defined(KOKKOS_ENABLE_CUDA)

using GpuSpace = Kokkos::CudaSpace;
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
inline constexpr Gpu gpu_vendor = Gpu::cuda;

struct Vendor {
  static int index_of(const Kokkos::Cuda& exec) { return exec.cuda_device(); }
  static int last_error() { return cudaPeekAtLastError(); }
  static const char* take_error() { return cudaGetErrorString(cudaGetLastError()); }

  static void* allocate(int gpu, std::size_t bytes, bool pinned) {
    void* data = nullptr;
    int current = 0;
    const bool allocated =
        cudaGetDevice(&current) == cudaSuccess && cudaSetDevice(gpu) == cudaSuccess &&
        (pinned ? cudaHostAlloc(&data, bytes, cudaHostAllocPortable) : cudaMalloc(&data, bytes)) ==
            cudaSuccess;
    const char* const error = allocated ? nullptr : take_error();
    static_cast<void>(cudaSetDevice(current));
    if (!allocated) throw std::runtime_error(error);
    return data;
  }

  static void release(int /*gpu*/, void* data, bool pinned) {
    static_cast<void>(pinned ? cudaFreeHost(data) : cudaFree(data));
  }
};

#elif defined(KOKKOS_ENABLE_HIP)

#if KOKKOS_VERSION < 40000
using GpuSpace = Kokkos::Experimental::HIPSpace;
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using GpuSpace = Kokkos::HIPSpace;
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#endif
inline constexpr Gpu gpu_vendor = Gpu::hip;

struct Vendor {
  static int index_of(const GpuSpace::execution_space& exec) { return exec.hip_device(); }
  static int last_error() { return hipPeekAtLastError(); }
  static const char* take_error() { return hipGetErrorString(hipGetLastError()); }

  static void* allocate(int gpu, std::size_t bytes, bool pinned) {
    void* data = nullptr;
    int current = 0;
    const bool allocated =
        hipGetDevice(&current) == hipSuccess && hipSetDevice(gpu) == hipSuccess &&
        (pinned ? hipHostMalloc(&data, bytes, hipHostMallocPortable | hipHostMallocNonCoherent)
                : hipMalloc(&data, round_up(bytes, 64U << 10U))) == hipSuccess;
    const char* const error = allocated ? nullptr : take_error();
    static_cast<void>(hipSetDevice(current));
    if (!allocated) throw std::runtime_error(error);
    return data;
  }

  static void release(int /*gpu*/, void* data, bool pinned) {
    static_cast<void>(pinned ? hipHostFree(data) : hipFree(data));
  }
};

#elif defined(KOKKOS_ENABLE_SYCL)

using GpuSpace = Kokkos::DefaultExecutionSpace::memory_space;
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
inline constexpr Gpu gpu_vendor = Gpu::sycl;

class Vendor {
 public:
  /// SYCL's memory belongs to a device in a context. Those pairs are numbered as they are met.
  static int index_of(const Kokkos::DefaultExecutionSpace& exec) {
    const Target target{exec.sycl_queue().get_device(), exec.sycl_queue().get_context()};
    const std::scoped_lock lock(mutex_);
    if (targets_.empty()) Kokkos::push_finalize_hook([] { targets_.clear(); });
    const auto index = std::find(targets_.begin(), targets_.end(), target) - targets_.begin();
    if (index == std::ssize(targets_)) targets_.push_back(target);
    return static_cast<int>(index);
  }

  /// SYCL throws instead.
  static int last_error() { return 0; }
  static const char* take_error() { return ""; }

  static void* allocate(int gpu, std::size_t bytes, bool pinned) {
    constexpr std::size_t alignment = 64;
    const std::scoped_lock lock(mutex_);
    const auto& [device, context] = targets_[gpu];
    void* const data =
        sycl::aligned_alloc(alignment, bytes, device, context,
                            pinned ? sycl::usm::alloc::host : sycl::usm::alloc::device);
    if (data == nullptr) throw std::bad_alloc();
    return data;
  }

  static void release(int gpu, void* data, bool /*pinned*/) {
    const std::scoped_lock lock(mutex_);
    if (gpu < std::ssize(targets_)) sycl::free(data, targets_[gpu].second);
  }

 private:
  using Target = std::pair<sycl::device, sycl::context>;

  static inline std::mutex mutex_;
  static inline std::vector<Target> targets_;
};

#else

using GpuSpace = void;
using PinnedSpace = Kokkos::HostSpace;
inline constexpr Gpu gpu_vendor = Gpu::none;

struct Vendor {
  static int index_of(const Kokkos::DefaultExecutionSpace& /*exec*/) { return 0; }
  static int last_error() { return 0; }
  static const char* take_error() { return ""; }
};

#endif

}  // namespace haloark::detail
