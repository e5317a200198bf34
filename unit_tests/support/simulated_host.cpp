#include "support/simulated_host.hpp"

#include <algorithm>

#include "haloark/archive/detail/copy_launches.hpp"
#include "haloark/particles/detail/particle_launches.hpp"

namespace support {
namespace {

class PlainMemory final : public haloark::detail::Memory {
 public:
  const char* name() const override { return "Plain"; }
  haloark::detail::Place place() const override { return haloark::detail::Place::host; }
  haloark::detail::Gpu gpu() const override { return haloark::detail::Gpu::none; }
  haloark::Execution default_execution() const override { return simulated_host(); }

  std::byte* allocate(int /*gpu_index*/, std::size_t bytes) const override {
    auto* const data = new std::byte[bytes];
    std::fill_n(data, bytes, std::byte{0xee});
    return data;
  }
  void release(int /*gpu_index*/, std::byte* data, std::size_t /*bytes*/) const noexcept override {
    delete[] data;
  }
};

struct HostRuntime {
  struct Instance {};
  static constexpr bool is_host = true;
  static constexpr bool release_waits = true;

  Instance instance;

  static bool runtime_alive() { return true; }
  static void at_runtime_end(const std::function<void()>& /*work*/) {}
  static const char* name() { return "SimulatedHost"; }
  static bool reaches(haloark::detail::Place place) {
    return place != haloark::detail::Place::device;
  }
  static const PlainMemory& memory() {
    static constexpr PlainMemory plain{};
    return plain;
  }
  static const PlainMemory& staging_memory() { return memory(); }
  static int gpu_index() { return 0; }
  static int threads() { return 3; }

  static void for_each_share(haloark::detail::Label /*label*/, int shares,
                             const std::function<void(int)>& work) {
    while (shares-- > 0) work(shares);
  }
  static void fence() {}
  static void enter_region(haloark::detail::Label /*label*/) {}
  static void leave_region() {}
};

}  // namespace
}  // namespace support

template <>
struct haloark::detail::ExecutorFor<support::HostRuntime::Instance> {
  using type = ExecutorOn<support::HostRuntime>;
};

haloark::Execution support::simulated_host() { return HostRuntime::Instance(); }
