#include "haloark/comm/detail/ucx.hpp"

#include <cstddef>
#include <cstdint>

namespace haloark::detail {
namespace {

// The leading fields of ucp_params_t and ucp_context_attr_t. UCX keeps its binary interface by
// heeding only the fields that the mask names. The rest is room for those that we leave out.
struct UcpParameters {
  std::uint64_t field_mask = 1;  // the features
  std::uint64_t features = 1;    // tagged messages
  std::uint64_t rest[30]{};
};

struct UcpAttributes {
  std::uint64_t field_mask = 4;  // the memory types
  std::size_t request_size = 0;
  int thread_mode = 0;
  std::uint64_t memory_types = 0;
  std::uint64_t rest[28]{};
};

using UcsStatus = std::int8_t;  // 0 is success

/// Gives the number of a GPU's memory in ucs_memory_type_t.
unsigned ucs_memory_type(Gpu gpu) {
  if (gpu == Gpu::hip) return 3;
  return gpu == Gpu::sycl ? 7 : 1;
}

/// One bit for each type, or 0 if UCX does not say, as before its version 1.10.
std::uint64_t ucx_memory_types(SymbolFinder finder) {
  const auto version =
      function_named<void(unsigned*, unsigned*, unsigned*)>("ucp_get_version", finder);
  const auto read_settings =
      function_named<UcsStatus(const char*, const char*, void**)>("ucp_config_read", finder);
  const auto release_settings = function_named<void(void*)>("ucp_config_release", finder);
  const auto start =
      function_named<UcsStatus(unsigned, unsigned, const void*, const void*, void**)>(
          "ucp_init_version", finder);
  const auto query = function_named<UcsStatus(void*, void*)>("ucp_context_query", finder);
  const auto end = function_named<void(void*)>("ucp_cleanup", finder);
  if (version == nullptr || read_settings == nullptr || release_settings == nullptr ||
      start == nullptr || query == nullptr || end == nullptr) {
    return 0;
  }

  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  version(&major, &minor, &release);
  // Open MPI's own context is private. One from the same settings has the same transports.
  void* settings = nullptr;
  if (read_settings("MPI", nullptr, &settings) != 0) return 0;
  const UcpParameters parameters;
  void* context = nullptr;
  const UcsStatus started = start(major, minor, &parameters, settings, &context);
  release_settings(settings);
  if (started != 0) return 0;

  UcpAttributes attributes;
  const UcsStatus answered = query(context, &attributes);
  end(context);
  return answered == 0 ? attributes.memory_types : 0;
}

}  // namespace

std::optional<bool> ucx_supports(Gpu gpu, SymbolFinder finder) {
  const std::uint64_t types = ucx_memory_types(finder);
  if (types == 0) return std::nullopt;
  return (types >> ucs_memory_type(gpu) & 1U) != 0;
}

}  // namespace haloark::detail
