cmake_minimum_required(VERSION 3.21)
project(haloark VERSION 0.0.1 LANGUAGES CXX
        DESCRIPTION "Halo exchange, particle migration and checkpoints for Kokkos and MPI")

option(HALOARK_BUILD_PROGRAMS "Build haloark-alpine and haloark-bench" ${PROJECT_IS_TOP_LEVEL})
option(HALOARK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HALOARK_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
if(HALOARK_BUILD_PROGRAMS)
  find_package(CLI11 2.1 REQUIRED)
  add_subdirectory(alpine)
  add_subdirectory(benchmarks)
endif()
if(HALOARK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unit_tests)
endif()
include(cmake/install.cmake)
