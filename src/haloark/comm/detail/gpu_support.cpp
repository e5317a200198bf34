#include "haloark/comm/detail/gpu_support.hpp"

#include <mpi.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "haloark/comm/detail/control_variables.hpp"
#include "haloark/comm/detail/ucx.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

const char* gpu_name(Gpu gpu) {
  if (gpu == Gpu::hip) return "ROCm";
  return gpu == Gpu::sycl ? "Level Zero" : "CUDA";
}

std::string mpi_library_version() {
  // The buffer is sized for MPICH, whichever MPI's header this was compiled with.
  std::array<char, 8192 + MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.data();
}

/// What MPI's extension says. Empty if it has none for this GPU.
std::optional<bool> query_mpi(Gpu gpu, SymbolFinder finder) {
  const auto ask = [&](const char* name) {
    const auto query = function_named<int()>(name, finder);
    return query != nullptr ? std::optional(query() == 1) : std::nullopt;
  };
  if (gpu == Gpu::cuda) return ask("MPIX_Query_cuda_support");
  if (gpu == Gpu::sycl) return ask("MPIX_Query_ze_support");
  const std::optional<bool> of_open_mpi = ask("MPIX_Query_rocm_support");
  return of_open_mpi.has_value() ? of_open_mpi : ask("MPIX_Query_hip_support");
}

GpuSupport as_reported(std::string_view who, std::optional<bool> answer, Gpu gpu) {
  if (!answer.has_value())
    return {false, concat(who, " does not say whether it has ", gpu_name(gpu), " support")};
  return {*answer, concat(who, " reports ", *answer ? "" : "no ", gpu_name(gpu), " support")};
}

// Cray MPICH has already aborted in MPI_Init if the variable is set and its GPU library is absent.
GpuSupport examine_cray_mpich() {
  const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  const bool supported = enabled != nullptr && std::string_view(enabled) == "1";
  return {supported,
          concat("Cray MPICH ", supported ? "has" : "lacks", " MPICH_GPU_SUPPORT_ENABLED=1")};
}

/// What carries Open MPI's messages. Each is a list such as "self,tcp".
struct OpenMpiComponents {
  std::string pml;
  std::string btl;
  std::string mtl;  // only under the PML cm
  std::optional<bool> cuda_is_on;
};

// The variables `pml` and `btl` hold only what the user allows. But Open MPI withdraws the
// variables of each component that it does not use, so those that remain show its choice.
OpenMpiComponents open_mpi_components(int version) {
  const ControlVariables variables;
  const auto in_use = [&](const char* framework, const char* variable,
                          std::initializer_list<const char*> names) {
    std::string list;
    for (const char* const name : names) {
      if (variables.flag(concat(framework, "_", name, "_", variable)).has_value())
        list += concat(list.empty() ? "" : ",", name);
    }
    return list;
  };
  OpenMpiComponents components;
  components.pml = in_use("pml", "priority", {"ob1", "ucx"});
  components.btl = in_use(
      "btl", "exclusivity",
      {"self", "smcuda", version >= 5 ? "sm" : "vader", "tcp", "openib", "ofi", "uct", "ugni"});
  if (!in_use("pml", "free_list_inc", {"cm"}).empty())
    components.mtl = in_use("mtl", "priority", {"ofi", "psm2", "psm", "portals4"});
  // A build without CUDA has the variable too, but it cannot be turned on.
  if (variables.flag("opal_built_with_cuda_support") != false)
    components.cuda_is_on = variables.flag("opal_cuda_support");
  return components;
}

// In Open MPI 4 only some BTLs start the CUDA code, and vader reads any buffer from the host. Where
// there is smcuda, it takes vader's place.
bool btls_take_cuda(const std::string& btl) {
  const auto has = [&](const char* name) { return btl.find(name) != std::string::npos; };
  return has("smcuda") || (!has("vader") && (has("tcp") || has("openib")));
}

/// Judges an Open MPI that reports support, and whose own code moves the bytes.
GpuSupport examine_ob1(Gpu gpu, int version, const OpenMpiComponents& components) {
  const std::string path = concat("PML ob1 with BTLs ", components.btl);
  // From version 5 the query tells which accelerator has started, and ob1 copies through that.
  if (version >= 5)
    return {true, concat("Open MPI runs its ", gpu_name(gpu), " accelerator, and ", path)};
  if (!components.cuda_is_on.has_value())
    return {false, "Open MPI does not say whether opal_cuda_support is on"};
  if (!btls_take_cuda(components.btl))
    return {false, concat("Open MPI has ", path, ", and needs smcuda to send CUDA memory")};
  return {true, concat("Open MPI has opal_cuda_support on, and ", path)};
}

// The query is not enough. Version 4 answers it from how it was built, and none asks UCX.
GpuSupport examine_open_mpi(Gpu gpu, int version, SymbolFinder finder) {
  const std::optional<bool> answer = query_mpi(gpu, finder);
  const OpenMpiComponents components = open_mpi_components(version);
  if (gpu == Gpu::cuda && components.cuda_is_on == false)
    return {false, "Open MPI has opal_cuda_support off"};
  if (answer == false) return as_reported("Open MPI", answer, gpu);
  // UCX is handed our bytes untouched, so it can serve a GPU of which Open MPI knows nothing.
  if (components.pml == "ucx")
    return as_reported("Open MPI's PML is UCX, which", ucx_supports(gpu, finder), gpu);
  if (!answer.has_value()) return as_reported("Open MPI", answer, gpu);
  if (components.pml == "ob1") return examine_ob1(gpu, version, components);
  if (components.pml.empty() && !components.mtl.empty())
    return as_reported(concat("Open MPI's MTL is ", components.mtl, ", which"), std::nullopt, gpu);
  return {false, "Open MPI does not say which PML carries its messages"};
}

bool mpi_can_be_asked() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

template <Gpu gpu>
const GpuSupport& kept_support() {
  static const GpuSupport support = examine_mpi(gpu);
  return support;
}

}  // namespace

GpuSupport examine_mpi(Gpu gpu, SymbolFinder finder) {
  const std::string version = mpi_library_version();
  if (version.find("CRAY MPICH") != std::string::npos) return examine_cray_mpich();
  constexpr std::string_view open_mpi = "Open MPI v";
  if (const std::size_t at = version.find(open_mpi); at != std::string::npos) {
    int major = 0;
    std::from_chars(&version[at + open_mpi.size()], version.data() + version.size(), major);
    return examine_open_mpi(gpu, major, finder);
  }
  // MPICH's query heeds its settings, and it copies for a network that cannot read the GPU.
  return as_reported("MPI", query_mpi(gpu, finder), gpu);
}

const GpuSupport& ask_mpi_about(Gpu gpu) {
  static const GpuSupport too_soon{false, "MPI is not running"};
  if (!mpi_can_be_asked()) return too_soon;
  if (gpu == Gpu::hip) return kept_support<Gpu::hip>();
  return gpu == Gpu::sycl ? kept_support<Gpu::sycl>() : kept_support<Gpu::cuda>();
}

}  // namespace haloark::detail
