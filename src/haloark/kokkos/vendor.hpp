#pragma once

// All that differs between GPU vendors: the pinned memory space, the rule for allocating memory
// that MPI can share between processes, and which support to ask MPI about.
#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <stdexcept>

#include "haloark/device/device.hpp"

namespace haloark::detail {

#if defined(KOKKOS_ENABLE_CUDA)
using GpuSpace = Kokkos::CudaSpace;
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
inline constexpr Gpu gpu_vendor = Gpu::cuda;
#elif defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION < 40000
using GpuSpace = Kokkos::Experimental::HIPSpace;
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
inline constexpr Gpu gpu_vendor = Gpu::hip;
#elif defined(KOKKOS_ENABLE_HIP)
using GpuSpace = Kokkos::HIPSpace;
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
inline constexpr Gpu gpu_vendor = Gpu::hip;
#elif defined(KOKKOS_ENABLE_SYCL)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
inline constexpr Gpu gpu_vendor = Gpu::sycl;
#else
using PinnedSpace = Kokkos::HostSpace;
inline constexpr Gpu gpu_vendor = Gpu::none;
#endif

inline constexpr const char* buffer_label = "haloark::buffer";

template <class Space>
struct Allocation {
  static void* allocate(std::size_t bytes) { return Space().allocate(buffer_label, bytes); }
  static void release(void* data, std::size_t bytes) {
    Space().deallocate(buffer_label, data, bytes);
  }
};

// Kokkos fences every device before it frees host memory.
template <>
struct Allocation<Kokkos::HostSpace> {
  static constexpr std::align_val_t alignment{64};

  static void* allocate(std::size_t bytes) {
    void* const data = ::operator new(bytes, alignment);
    Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle("Host"), buffer_label, data,
                                bytes);
    return data;
  }

  static void release(void* data, std::size_t bytes) {
    Kokkos::Tools::deallocateData(Kokkos::Tools::make_space_handle("Host"), buffer_label, data,
                                  bytes);
    ::operator delete(data, alignment);
  }
};

// Kokkos may be built to use stream-ordered allocation, whose memory cannot be exported to another
// process, so device buffers come from the vendor's plain call. Tools still see them.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
template <>
struct Allocation<GpuSpace> {
  static void* allocate(std::size_t bytes) {
    void* data = nullptr;
#if defined(KOKKOS_ENABLE_CUDA)
    const bool failed =
        cudaSetDevice(Kokkos::DefaultExecutionSpace().cuda_device()) != cudaSuccess ||
        cudaMalloc(&data, bytes) != cudaSuccess;
    if (failed) throw std::runtime_error(cudaGetErrorString(cudaGetLastError()));
#else
    const bool failed = hipMalloc(&data, round_up(bytes, 64U << 10U)) != hipSuccess;
    if (failed) throw std::runtime_error(hipGetErrorString(hipGetLastError()));
#endif
    Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle(GpuSpace::name()), buffer_label,
                                data, bytes);
    return data;
  }

  static void release(void* data, std::size_t bytes) {
    Kokkos::Tools::deallocateData(Kokkos::Tools::make_space_handle(GpuSpace::name()), buffer_label,
                                  data, bytes);
#if defined(KOKKOS_ENABLE_CUDA)
    static_cast<void>(cudaFree(data));
#else
    static_cast<void>(hipFree(data));
#endif
  }
};
#endif

}  // namespace haloark::detail
