// The only file that compiles haloark's kernels for Kokkos.
#include "haloark/kokkos/detail/runtime.hpp"

#include "haloark/archive/detail/copy_launches.hpp"
#include "haloark/particles/detail/particle_launches.hpp"

namespace haloark::detail {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
template class ExecutorOn<KokkosRuntime<Kokkos::DefaultExecutionSpace>>;
#endif
#if defined(KOKKOS_ENABLE_OPENMP)
template class ExecutorOn<KokkosRuntime<Kokkos::OpenMP>>;
#endif
#if defined(KOKKOS_ENABLE_THREADS)
template class ExecutorOn<KokkosRuntime<Kokkos::Threads>>;
#endif
#if defined(KOKKOS_ENABLE_SERIAL)
template class ExecutorOn<KokkosRuntime<Kokkos::Serial>>;
#endif

}  // namespace haloark::detail
