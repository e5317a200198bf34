# AMReX joins where it can work on Kokkos' memory, through our MPI.
include(CheckCXXSourceCompiles)
include(CheckLanguage)

check_language(C)  # its package looks for MPI's C interface
if(NOT CMAKE_C_COMPILER)
  return()
endif()
enable_language(C)
find_package(AMReX CONFIG QUIET)
if(NOT AMReX_FOUND)
  return()
endif()

string(REGEX MATCH "CUDA|HIP|SYCL" our_backend "${Kokkos_DEVICES}")
string(REGEX MATCH "CUDA|HIP|SYCL" their_backend "${AMReX_GPU_BACKEND}")
set(obstacle "")
if(NOT our_backend STREQUAL their_backend)
  set(obstacle "its GPU back end, ${AMReX_GPU_BACKEND}, is not that of Kokkos")
elseif(our_backend STREQUAL "SYCL")
  set(obstacle "it makes a SYCL context of its own, in which Kokkos' memory is not valid")
elseif(NOT (TARGET AMReX::amrex_3d AND AMReX_MPI AND AMReX_PARTICLES AND AMReX_PRECISION STREQUAL "DOUBLE"
            AND AMReX_PARTICLES_PRECISION STREQUAL "DOUBLE"))
  set(obstacle "it lacks one of 3D, MPI, particles and double precision")
elseif(NOT our_backend)
  # The package does not say which MPI it was built on, but MPI_Comm is part of this symbol.
  set(CMAKE_REQUIRED_LIBRARIES AMReX::amrex_3d MPI::MPI_CXX)
  set(CMAKE_REQUIRED_QUIET ON)
  string(MAKE_C_IDENTIFIER "haloark_links_${AMReX_DIR}" links)
  check_cxx_source_compiles("#include <AMReX.H>\nint main() { amrex::Initialize(MPI_COMM_WORLD); }" ${links})
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(NOT ${links})
    set(obstacle "it does not link, as when it was built on another MPI")
  endif()
endif()
if(obstacle)
  message(STATUS "haloark-bench: the AMReX in ${AMReX_DIR} is left out, since ${obstacle}")
  return()
endif()

# For the tests, which cannot see a target that is imported here.
if(NOT our_backend)
  add_library(host_amrex INTERFACE)
  target_link_libraries(host_amrex INTERFACE AMReX::amrex_3d)
endif()

# A library of its own keeps AMReX's flags from the other contenders. It includes nothing of Kokkos,
# and links to it so as to be compiled for the same device.
add_library(bench_amrex STATIC amrex_blocks.cpp amrex_walk.cpp)
target_include_directories(bench_amrex PRIVATE ..)
target_link_libraries(bench_amrex PRIVATE AMReX::amrex_3d haloark::haloark)
haloark_warnings(bench_amrex)
if(our_backend STREQUAL "CUDA")
  # AMReX gives its flags only to CMake's CUDA language, and Kokkos reaches nvcc as C++.
  target_compile_options(bench_amrex PRIVATE --expt-relaxed-constexpr --expt-extended-lambda
                         $<$<BOOL:${AMReX_GPU_RDC}>:--relocatable-device-code=true>)
endif()
message(STATUS "haloark-bench: AMReX is a contender")
target_compile_definitions(bench_peers PRIVATE HALOARK_BENCH_AMREX)
target_link_libraries(bench_peers PRIVATE bench_amrex)
