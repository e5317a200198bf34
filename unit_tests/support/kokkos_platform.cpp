// Kokkos' default execution space. With "stream" in HALOARK_TEST_MODE, on an instance of its own.
#include "support/kokkos_platform.hpp"

#include <memory>
#include <string_view>

#include "haloark/kokkos/detail/runtime.hpp"
#include "support/platform.hpp"

namespace support {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
namespace tools = Kokkos::Tools::Experimental;

Costs costs;
std::unique_ptr<Exec> test_instance;

void on_launch(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  ++costs.launches;
  costs.labels.insert(label);
}

void on_fence(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  const std::string_view text = label;
  if (text.find("Profile Tool Fence") != std::string_view::npos) return;  // caused by measuring
  ++(text == "haloark::fence" ? costs.fences : costs.global_fences);
}

void on_allocation(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/,
                   const void* /*data*/, std::uint64_t bytes) {
  ++costs.allocations;
  costs.allocated_bytes += bytes;
}

void on_copy(Kokkos::Tools::SpaceHandle to, const char* /*to_label*/, const void* /*target*/,
             Kokkos::Tools::SpaceHandle /*from*/, const char* /*from_label*/,
             const void* /*source*/, std::uint64_t bytes) {
  (std::string_view(to.name) == "Host" ? costs.downloaded_bytes : costs.uploaded_bytes) += bytes;
}

void on_region(const char* label) { costs.labels.insert(label); }

Exec new_instance() {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
  if (has_mode("stream")) return Kokkos::Experimental::partition_space(Exec(), 1, 1)[1];
#endif
  return {};
}

class KokkosPlatform final : public Platform {
 public:
  KokkosPlatform(int& argc, char** argv) : kokkos_(argc, argv) {
    test_instance = std::make_unique<Exec>(new_instance());
  }
  ~KokkosPlatform() override { test_instance.reset(); }

  haloark::Execution exec() const override { return instance(); }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    const auto view = std::make_shared<Kokkos::View<char*>>(
        Kokkos::view_alloc(std::string("test"), Kokkos::WithoutInitializing), bytes);
    return {view, reinterpret_cast<std::byte*>(view->data())};
  }

  void write(std::byte* to, std::vector<std::byte> bytes) const override {
    exec().executor().upload(to, bytes.data(), bytes.size());
    instance().fence();
  }

  // The hooks stay only this long, since they make Kokkos fence, which would hide faults.
  Costs measure(const std::function<void()>& work) const override {
    costs = {};
    const tools::EventSet before = tools::get_callbacks();
    tools::set_begin_parallel_for_callback(on_launch);
    tools::set_begin_parallel_scan_callback(on_launch);
    tools::set_begin_parallel_reduce_callback(on_launch);
    tools::set_begin_fence_callback(on_fence);
    tools::set_allocate_data_callback(on_allocation);
    tools::set_begin_deep_copy_callback(on_copy);
    tools::set_push_region_callback(on_region);
    work();
    tools::set_callbacks(before);
    return costs;
  }

 private:
  Kokkos::ScopeGuard kokkos_;
};

}  // namespace

Exec instance() { return *test_instance; }

std::unique_ptr<Platform> start_platform(int& argc, char** argv) {
  return std::make_unique<KokkosPlatform>(argc, argv);
}

}  // namespace support
