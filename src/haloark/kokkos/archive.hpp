#pragma once

#include <Kokkos_Core.hpp>

#include "haloark/comm/basic_mpi_archive.hpp"
#include "haloark/kokkos/detail/runtime.hpp"
#include "haloark/kokkos/detail/view.hpp"

namespace haloark {

/// Bytes in a Kokkos memory space, with a write and a read cursor, into which kernels pack Views.
/// It starts empty, at least doubles when it grows, and can be moved but not copied. Packing needs
/// no MPI_Init. The members are those of detail::BasicArchive and detail::BasicMpiArchive.
template <class Space = Kokkos::DefaultExecutionSpace::memory_space>
class Archive : public detail::BasicMpiArchive {
 public:
  using memory_space = typename Space::memory_space;

  Archive() : BasicMpiArchive(detail::memory_of<memory_space>()) {}
};

}  // namespace haloark
