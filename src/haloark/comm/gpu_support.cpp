#include "haloark/comm/gpu_support.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <string_view>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

struct Queries {
  const char* gpu;
  const char* open_mpi;
  const char* mpich;
};

Queries queries_for(Gpu gpu) {
  if (gpu == Gpu::hip) return {"HIP", "MPIX_Query_rocm_support", "MPIX_Query_hip_support"};
  if (gpu == Gpu::sycl) return {"Level Zero", "MPIX_Query_ze_support", "MPIX_Query_ze_support"};
  return {"CUDA", "MPIX_Query_cuda_support", "MPIX_Query_cuda_support"};
}

bool is_cray_mpich() {
  // Sized for MPICH, whichever MPI's header this was compiled with.
  std::array<char, 8192 + MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return std::string_view(version.data()).find("CRAY MPICH") != std::string_view::npos;
}

}  // namespace

GpuSupport ask_mpi_about(Gpu gpu) {
  // Cray MPICH has already aborted in MPI_Init if the variable is set and its GPU library is
  // absent.
  if (is_cray_mpich()) {
    const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    const bool supported = enabled != nullptr && std::string_view(enabled) == "1";
    return {supported,
            concat("Cray MPICH ", supported ? "has" : "lacks", " MPICH_GPU_SUPPORT_ENABLED=1")};
  }
  // Looked up at run time, since the MPI that runs a program need not be the one it was built with.
  const Queries queries = queries_for(gpu);
  for (const char* const name : {queries.open_mpi, queries.mpich}) {
    if (void* const query = dlsym(RTLD_DEFAULT, name)) {
      const bool supported = reinterpret_cast<int (*)()>(query)() == 1;
      return {supported, concat("MPI reports ", supported ? "" : "no ", queries.gpu, " support")};
    }
  }
  return {false, concat("MPI does not say whether it has ", queries.gpu, " support")};
}

}  // namespace haloark::detail
