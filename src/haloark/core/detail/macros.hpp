#pragma once

// Marks code that kernels call. Kokkos has the same macro, but most of haloark does not include it.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define HALOARK_INLINE __host__ __device__ inline
#else
#define HALOARK_INLINE inline
#endif
