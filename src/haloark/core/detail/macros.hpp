#pragma once

// Marks code that kernels call. Kokkos has the same macro, but most of haloark does not include it.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define HALOARK_INLINE __host__ __device__ inline
#else
#define HALOARK_INLINE inline
#endif

// A compiler keeps a small array in registers only if each loop over it is unrolled.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define HALOARK_UNROLL _Pragma("unroll")
#define HALOARK_NO_UNROLL _Pragma("unroll 1")
#elif !defined(__CUDACC__)
#define HALOARK_UNROLL _Pragma("GCC unroll 4")
#define HALOARK_NO_UNROLL
#else
#define HALOARK_UNROLL
#define HALOARK_NO_UNROLL
#endif

/// Says that no iteration of the next loop, on a host, touches another's elements.
#if defined(__clang__)
#define HALOARK_INDEPENDENT
#else
#define HALOARK_INDEPENDENT _Pragma("GCC ivdep")
#endif
