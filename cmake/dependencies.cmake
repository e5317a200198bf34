# Finds what haloark::haloark links to. The installed package runs this file too.

if(NOT TARGET MPI::MPI_CXX)
  find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
endif()

find_package(Threads REQUIRED)

if(HALOARK_WITH_BLOSC AND NOT TARGET Blosc::blosc)
  find_path(Blosc_INCLUDE_DIR blosc.h REQUIRED)
  find_library(Blosc_LIBRARY blosc REQUIRED)
  add_library(Blosc::blosc UNKNOWN IMPORTED)
  set_target_properties(Blosc::blosc PROPERTIES IMPORTED_LOCATION "${Blosc_LIBRARY}"
                                                INTERFACE_INCLUDE_DIRECTORIES "${Blosc_INCLUDE_DIR}")
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
  # Checked here, since a version given to find_package would exclude later major versions.
  if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4.1)
    message(FATAL_ERROR "haloark needs Kokkos 3.4.1 or later, and found ${Kokkos_VERSION}")
  endif()
endif()

# Debian's Kokkos, a part of Trilinos, names an include folder that does not exist.
if(EXISTS "${Kokkos_INCLUDE_DIRS}/Kokkos_Core.hpp" AND TARGET trilinos_kokkoscore)
  get_filename_component(haloark_kokkos_headers "${Kokkos_INCLUDE_DIRS}" REALPATH)
  set_target_properties(Kokkos::kokkos PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES "${haloark_kokkos_headers}")
endif()
