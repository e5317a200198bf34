#pragma once

// Where buffers come from. Kokkos Tools see all of them.
#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <type_traits>

#include "haloark/kokkos/vendor.hpp"

namespace haloark::detail {

inline constexpr const char* buffer_label = "haloark::buffer";

template <class Space>
struct Allocation {
  static void* allocate(int /*gpu*/, std::size_t bytes) {
    return Space().allocate(buffer_label, bytes);
  }
  static void release(int /*gpu*/, void* data, std::size_t bytes) {
    Space().deallocate(buffer_label, data, bytes);
  }
};

/// Kokkos fences every device before it frees host memory, and every queue before it frees SYCL's.
/// It may also allocate in stream order, and such memory cannot be shared with another process.
template <class Space, class Allocator>
struct PlainAllocation {
  static constexpr bool pinned = !std::is_same_v<Space, GpuSpace>;

  static void* allocate(int gpu, std::size_t bytes) {
    void* const data = Allocator::allocate(gpu, bytes, pinned);
    Kokkos::Tools::allocateData(handle(), buffer_label, data, bytes);
    return data;
  }

  static void release(int gpu, void* data, std::size_t bytes) {
    Kokkos::Tools::deallocateData(handle(), buffer_label, data, bytes);
    Allocator::release(gpu, data, pinned);
  }

 private:
  static auto handle() { return Kokkos::Tools::make_space_handle(Space::name()); }
};

struct Heap {
  static constexpr std::align_val_t alignment{64};

  static void* allocate(int /*gpu*/, std::size_t bytes, bool /*pinned*/) {
    return ::operator new(bytes, alignment);
  }
  static void release(int /*gpu*/, void* data, bool /*pinned*/) {
    ::operator delete(data, alignment);
  }
};

template <>
struct Allocation<Kokkos::HostSpace> : PlainAllocation<Kokkos::HostSpace, Heap> {};

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
template <>
struct Allocation<GpuSpace> : PlainAllocation<GpuSpace, Vendor> {};
template <>
struct Allocation<PinnedSpace> : PlainAllocation<PinnedSpace, Vendor> {};
#endif

}  // namespace haloark::detail
