#pragma once

// Where buffers come from. Kokkos Tools see all of them.
#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <type_traits>

#include "haloark/kokkos/detail/vendor.hpp"

namespace haloark::detail {

inline constexpr const char* buffer_label = "haloark::buffer";

inline constexpr std::align_val_t host_alignment{64};

// Kokkos fences every device before it frees host memory, and every queue before it frees SYCL's.
// It may also allocate in stream order, and such memory cannot be shared with another process. So
// the host's, the GPU's and pinned memory come from plain calls, and only the rest from Kokkos.
template <class Space>
inline constexpr bool is_plain_space =
    std::is_same_v<Space, Kokkos::HostSpace> || std::is_same_v<Space, GpuSpace> ||
    std::is_same_v<Space, PinnedSpace>;

template <class Space, class Allocator = Vendor>
void* allocate_in([[maybe_unused]] int gpu, std::size_t bytes) {
  if constexpr (is_plain_space<Space>) {
    void* data = nullptr;
    if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) {
      data = ::operator new(bytes, host_alignment);
    } else {
      data = Allocator::allocate(gpu, bytes, std::is_same_v<Space, PinnedSpace>);
    }
    Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle(Space::name()), buffer_label, data,
                                bytes);
    return data;
  } else {
    return Space().allocate(buffer_label, bytes);
  }
}

template <class Space, class Allocator = Vendor>
void release_in([[maybe_unused]] int gpu, void* data, std::size_t bytes) {
  if constexpr (is_plain_space<Space>) {
    Kokkos::Tools::deallocateData(Kokkos::Tools::make_space_handle(Space::name()), buffer_label,
                                  data, bytes);
    if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) {
      ::operator delete(data, host_alignment);
    } else {
      Allocator::release(gpu, data, std::is_same_v<Space, PinnedSpace>);
    }
  } else {
    Space().deallocate(buffer_label, data, bytes);
  }
}

}  // namespace haloark::detail
