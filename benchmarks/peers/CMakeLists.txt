# Other libraries join haloark-bench as contenders where find_package finds them.
# -DCMAKE_DISABLE_FIND_PACKAGE_<name>=ON leaves one out.
include("${PROJECT_SOURCE_DIR}/cmake/peers.cmake")
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}")
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  find_package(PETSc 3.18 QUIET)
endif()

add_library(bench_peers STATIC peers.cpp)
target_include_directories(bench_peers PUBLIC .. PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(bench_peers PRIVATE MPI::MPI_CXX)
target_compile_features(bench_peers PRIVATE cxx_std_20)
haloark_warnings(bench_peers)
target_link_libraries(haloark-bench PRIVATE bench_peers)

# add_peer(NAME SOURCE LIBRARIES...)
function(add_peer name source)
  message(STATUS "haloark-bench: ${name} is a contender")
  string(TOUPPER "HALOARK_BENCH_${name}" macro)
  target_compile_definitions(bench_peers PRIVATE ${macro})
  target_sources(bench_peers PRIVATE ${source})
  target_link_libraries(bench_peers PRIVATE ${ARGN})
endfunction()

if(IPPL_FOUND)
  add_peer(IPPL ippl.cpp IPPL::ippl haloark::haloark)
endif()
if(TARGET Cabana::Grid)
  add_peer(Cabana cabana.cpp Cabana::Grid haloark::haloark)
endif()

find_package(cereal QUIET)
if(cereal_FOUND)
  add_peer(cereal cereal.cpp cereal::cereal)
endif()

include(amrex.cmake)

# Debian's PETSc loads Debian's Kokkos, whose start-up code must not reach another Kokkos' symbols.
# Those of a static one can be hidden.
if(TARGET Kokkos::kokkoscore AND NOT TARGET trilinos_kokkoscore)
  get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
endif()
if(PETSc_FOUND AND kokkos_type STREQUAL "SHARED_LIBRARY")
  message(STATUS "haloark-bench: PETSc is left out, since it may load a second shared Kokkos")
elseif(PETSc_FOUND)
  add_peer(PETSc petsc.cpp PETSc::petsc $<$<PLATFORM_ID:Linux>:-Wl,--exclude-libs=libkokkoscore.a>)
endif()
