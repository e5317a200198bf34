# A toolchain file. A SYCL or HIP Kokkos works only with the compiler that built it, so this takes
# that one from the installation in Kokkos_ROOT, unless CMAKE_CXX_COMPILER names another.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES Kokkos_ROOT)

if(NOT CMAKE_CXX_COMPILER)
  file(GLOB kokkos_config "${Kokkos_ROOT}/lib*/cmake/Kokkos/KokkosConfigCommon.cmake")
  if(NOT kokkos_config)
    message(FATAL_ERROR "No Kokkos is installed in ${Kokkos_ROOT}. Name yours with -DKokkos_ROOT=DIR.")
  endif()
  file(STRINGS "${kokkos_config}" kokkos_compiler REGEX "Kokkos_CXX_COMPILER \"")
  string(REGEX REPLACE ".*\"(.*)\".*" "\\1" CMAKE_CXX_COMPILER "${kokkos_compiler}")
endif()

file(REAL_PATH "${CMAKE_CXX_COMPILER}" real_compiler)
cmake_path(GET real_compiler PARENT_PATH compiler_folder)
cmake_path(GET compiler_folder PARENT_PATH compiler_prefix)

if(EXISTS "${compiler_prefix}/lib/libsycl.so")
  set(CMAKE_BUILD_RPATH "${compiler_prefix}/lib")
  set(CMAKE_INSTALL_RPATH "${compiler_prefix}/lib")
endif()

# Debian spreads ROCm over /usr, where its clang finds neither the version, the device libraries nor
# its own linker.
file(GLOB device_libraries "/usr/lib/*/amdgcn/bitcode")
if(compiler_prefix MATCHES "^/usr/lib/llvm-" AND device_libraries)
  file(STRINGS /usr/include/hip/hip_version.h hip_version REGEX "define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
  string(REGEX MATCHALL "[0-9]+" hip_version "${hip_version}")
  list(JOIN hip_version "." hip_version)
  string(JOIN " " CMAKE_CXX_FLAGS_INIT --hip-version=${hip_version} --rocm-path=/usr -B${compiler_folder}
         --rocm-device-lib-path=${device_libraries} -Wno-unused-command-line-argument)
endif()
