#pragma once

#include <cstdint>

#include "haloark/core/detail/macros.hpp"

// Relaxed atomics, for kernels that include no Kokkos. Only nvcc lacks the compilers' built-in
// ones.
namespace haloark::detail {

HALOARK_INLINE std::uint32_t atomic_exchange(std::uint32_t& place, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(&place, value);
#else
  return __atomic_exchange_n(&place, value, __ATOMIC_RELAXED);
#endif
}

HALOARK_INLINE void atomic_add(std::uint64_t& place, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&place), value);
#else
  __atomic_fetch_add(&place, value, __ATOMIC_RELAXED);
#endif
}

HALOARK_INLINE void atomic_max(std::uint64_t& place, std::uint64_t value) {
  std::uint64_t seen = place;  // most values change nothing, and need no atomic
#ifdef __CUDA_ARCH__
  if (seen < value) atomicMax(reinterpret_cast<unsigned long long*>(&place), value);
#else
  while (seen < value && !__atomic_compare_exchange_n(&place, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

}  // namespace haloark::detail
