// The only file that compiles haloark's kernels for Kokkos.
#include "haloark/kokkos/backend.hpp"

#include "haloark/device/device_on_launches.hpp"

namespace haloark::detail {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
template class DeviceOn<KokkosBackend<Kokkos::DefaultExecutionSpace>>;
#endif
#if defined(KOKKOS_ENABLE_OPENMP)
template class DeviceOn<KokkosBackend<Kokkos::OpenMP>>;
#endif
#if defined(KOKKOS_ENABLE_THREADS)
template class DeviceOn<KokkosBackend<Kokkos::Threads>>;
#endif
#if defined(KOKKOS_ENABLE_SERIAL)
template class DeviceOn<KokkosBackend<Kokkos::Serial>>;
#endif

}  // namespace haloark::detail
