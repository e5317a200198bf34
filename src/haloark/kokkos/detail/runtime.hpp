#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>

#include "haloark/core/error.hpp"
#include "haloark/device/detail/executor_on.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/kokkos/detail/allocation.hpp"
#include "haloark/kokkos/detail/vendor.hpp"

namespace haloark::detail {

template <class Space>
constexpr Place place_of() {
  using Accessible = Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Space>;
  if (!Kokkos::SpaceAccessibility<Kokkos::HostSpace, Space>::accessible) return Place::device;
  return gpu_vendor != Gpu::none && Accessible::accessible ? Place::shared : Place::host;
}

/// The instance is kept until Kokkos ends, since constructing an instance allocates in Kokkos 4.
template <class Exec>
const Exec& default_instance() {
  static const Exec* const instance = [] {
    const auto* const made = new Exec();
    Kokkos::push_finalize_hook([made] { delete made; });
    return made;
  }();
  return *instance;
}

template <class Space>
class KokkosMemory final : public Memory {
 public:
  const char* name() const override { return Space::name(); }
  /// Kokkos may call its GPU's memory unified, but buffers come from the vendor's plain call.
  Place place() const override {
    return std::is_same_v<Space, GpuSpace> ? Place::device : place_of<Space>();
  }
  Gpu gpu() const override {
    return place() == Place::host || std::is_same_v<Space, PinnedSpace> ? Gpu::none : gpu_vendor;
  }

  Execution default_execution() const override {
    if (!Kokkos::is_initialized()) throw Error("Kokkos is not initialized");
    return default_instance<typename Space::execution_space>();
  }

  std::byte* allocate(int gpu_index, std::size_t bytes) const override {
    return static_cast<std::byte*>(allocate_in<Space>(gpu_index, bytes));
  }

  void release(int gpu_index, std::byte* data, std::size_t bytes) const noexcept override {
    if (Kokkos::is_initialized()) release_in<Space>(gpu_index, data, bytes);
  }
};

template <class Space>
const Memory& memory_of() {
  static constexpr KokkosMemory<Space> memory{};
  return memory;
}

/// How ExecutorOn launches on a Kokkos execution space.
template <class Exec>
struct KokkosRuntime {
  using Instance = Exec;
  using Space = typename Exec::memory_space;
  static constexpr bool is_host = std::is_same_v<Space, Kokkos::HostSpace>;
  static constexpr bool release_waits = gpu_vendor != Gpu::sycl;

  Exec exec;

  static bool runtime_alive() { return Kokkos::is_initialized(); }
  static void at_runtime_end(const std::function<void()>& work) {
    Kokkos::push_finalize_hook(work);
  }
  static const char* name() { return Exec::name(); }
  static bool reaches(Place place) { return place != (is_host ? Place::device : Place::host); }
  static const Memory& memory() { return memory_of<Space>(); }
  static const Memory& staging_memory() {
    return memory_of<std::conditional_t<is_host, Kokkos::HostSpace, PinnedSpace>>();
  }
  int threads() const { return exec.concurrency(); }
  int gpu_index() const {
    if constexpr (gpu_vendor == Gpu::none) {
      return 0;
    } else if constexpr (is_host) {
      return Vendor::index_of(default_instance<Kokkos::DefaultExecutionSpace>());
    } else {
      return Vendor::index_of(exec);
    }
  }

  /// SYCL allows 2^31 threads and HIP 2^32.
  static std::int64_t most_threads() { return std::int64_t{1} << 30U; }
  static int last_error() { return Vendor::last_error(); }
  static const char* take_error() { return Vendor::take_error(); }

  template <class Kernel>
  void for_each(Label label, std::int64_t count, const Kernel& kernel) const {
    Kokkos::parallel_for(text(label), light(Range(exec, 0, count)), kernel);
  }

  /// Runs shares on a host. A single share runs in the calling thread, since a Kokkos launch costs
  /// more than packing a hundred particles, and wakes every OpenMP thread. Tools see a kernel
  /// either way.
  void for_each_share(Label label, int shares, const std::function<void(int)>& kernel) const {
    if (shares > 1)
      return for_each(label, shares,
                      [&kernel](std::int64_t share) { kernel(static_cast<int>(share)); });
    std::uint64_t id = 0;
    Kokkos::Profiling::beginParallelFor(text(label), Kokkos::Tools::Experimental::device_id(exec),
                                        &id);
    kernel(0);
    Kokkos::Profiling::endParallelFor(id);
  }

  template <class Kernel>
  void scan(Label label, std::int64_t count, const Kernel& kernel) const {
    Kokkos::parallel_scan(text(label), light(Range(exec, 0, count)), kernel);
  }

  void upload(std::byte* to, const std::byte* from, std::size_t bytes) const {
    copy<Space, Kokkos::HostSpace>(to, from, bytes);
  }
  void download(std::byte* to, const std::byte* from, std::size_t bytes) const {
    copy<Kokkos::HostSpace, Space>(to, from, bytes);
  }

  void fence() const {
#if KOKKOS_VERSION >= 30500
    exec.fence(text(Label::fence));
#else
    exec.fence();
#endif
  }

  static void enter_region(Label label) { Kokkos::Profiling::pushRegion(text(label)); }
  static void leave_region() { Kokkos::Profiling::popRegion(); }

 private:
  using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

  /// Without the hint, CUDA takes a slower launch for functors of 512 bytes or more.
  static auto light(const Range& range) {
    if constexpr (is_host) {
      return range;
    } else {
      return Kokkos::Experimental::require(range,
                                           Kokkos::Experimental::WorkItemProperty::HintLightWeight);
    }
  }

  template <class To, class From>
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) const {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    Kokkos::deep_copy(
        exec, Kokkos::View<char*, To, Unmanaged>(reinterpret_cast<char*>(to), bytes),
        Kokkos::View<const char*, From, Unmanaged>(reinterpret_cast<const char*>(from), bytes));
  }
};

template <class Exec>
  requires Kokkos::is_execution_space<Exec>::value
struct ExecutorFor<Exec> {
  using type = ExecutorOn<KokkosRuntime<Exec>>;
};

}  // namespace haloark::detail
