# Looks for IPPL and Cabana, which the benchmark and the porting tests use where they are installed.
# They hand device pointers to any MPI, so they are used on host back ends only.
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  return()
endif()

get_filename_component(our_kokkos "${Kokkos_DIR}" REALPATH)
find_package(IPPL QUIET)  # it points Kokkos_DIR at the Kokkos that it was built on
get_filename_component(their_kokkos "${Kokkos_DIR}" REALPATH)
if(NOT our_kokkos STREQUAL their_kokkos)
  message(FATAL_ERROR "IPPL was built on the Kokkos in ${their_kokkos}, and haloark uses ${our_kokkos}. "
                      "Set Kokkos_DIR to the first, or CMAKE_DISABLE_FIND_PACKAGE_IPPL to ON.")
endif()

find_package(Cabana QUIET)
