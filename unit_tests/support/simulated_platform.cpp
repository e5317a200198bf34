// A GPU's rules without a GPU. It runs the library's device functors through ExecutorOn, in memory
// that the host cannot touch; work waits for a fence of its own stream, and runs in shuffled order.
//
// HALOARK_TEST_MODE: "eager" runs work at once; "gpu-aware" lets MPI read device memory.
#include "support/simulated_platform.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "haloark/archive/detail/copy_launches.hpp"
#include "haloark/particles/detail/particle_launches.hpp"
#include "support/guarded_memory.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"

namespace support {
namespace {

using namespace haloark::detail;

class Stream {
 public:
  explicit Stream(int gpu) : gpu_(gpu) {}

  int gpu() const { return gpu_; }

  void queue(std::function<void()> work) {
    waiting_.push_back(std::move(work));
    if (eager_) drain();
  }

  void drain() {
    if (waiting_.empty()) return;
    const GuardedMemory::Open open;
    for (const auto& work : std::exchange(waiting_, {})) work();
  }

  bool is_idle() const { return waiting_.empty(); }

 private:
  int gpu_;
  bool eager_ = has_mode("eager");
  std::vector<std::function<void()>> waiting_;
};

struct Simulation {
  Stream default_stream{0};
  Stream test_stream{0};
  Stream second_gpu{1};
  Costs costs;
  bool measuring = false;
  std::mt19937 shuffler{1};
};

Simulation& simulation() {
  static Simulation state;
  return state;
}

std::vector<std::int64_t> shuffled(std::int64_t count) {
  std::vector<std::int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, simulation().shuffler);
  return order;
}

struct SimulatedRuntime {
  using Instance = Stream*;
  static constexpr bool is_host = false;
  static constexpr bool release_waits = false;

  Stream* stream;

  static bool runtime_alive() { return true; }
  static void at_runtime_end(const std::function<void()>& /*work*/) {}
  static const char* name() { return "Simulated"; }
  static bool reaches(Place place) { return place != Place::host; }
  static const Memory& memory();
  static const Memory& staging_memory();
  int gpu_index() const { return stream->gpu(); }

  static std::int64_t most_threads() { return runtime().most_threads; }

  static int last_error() { return runtime().last_error; }
  static const char* take_error() {
    runtime().last_error = 0;
    return "invalid configuration";
  }

  template <class Kernel>
  void for_each(Label label, std::int64_t count, const Kernel& kernel) const {
    launch<Kernel>(label, count, [=] {
      for (const std::int64_t i : shuffled(count)) kernel(i);
    });
  }

  /// CUDA's scan calls the functor twice for an element's own term, and then for the final pass.
  template <class Kernel>
  void scan(Label label, std::int64_t count, const Kernel& kernel) const {
    launch<Kernel>(label, count, [=] {
      std::vector<typename Kernel::value_type> terms(count + 1);
      auto sums = terms;
      for (const std::int64_t i : shuffled(count)) kernel(i, terms[i + 1], false);
      for (const std::int64_t i : shuffled(count)) kernel(i, sums[i + 1], false);
      EXPECT_TRUE(terms == sums) << "a scan's functor has changed its own terms";
      std::partial_sum(sums.begin(), sums.end(), sums.begin());
      for (const std::int64_t i : shuffled(count)) kernel(i, sums[i], true);
    });
  }

  void upload(std::byte* to, const std::byte* from, std::size_t bytes) const {
    EXPECT_TRUE(bytes == 0 || GuardedMemory::device().contains(to));
    ++simulation().costs.uploads;
    count_copy(simulation().costs.uploaded_bytes, from, bytes);
    stream->queue([=, queued = std::vector(from, from + bytes)] {
      EXPECT_TRUE(std::equal(queued.begin(), queued.end(), from)) << "a copy's source has changed";
      std::copy_n(from, bytes, to);
    });
  }

  void download(std::byte* to, const std::byte* from, std::size_t bytes) const {
    EXPECT_TRUE(bytes == 0 || GuardedMemory::device().contains(from));
    ++simulation().costs.downloads;
    count_copy(simulation().costs.downloaded_bytes, to, bytes);
    std::fill_n(to, bytes, poison);
    stream->queue([=] { std::copy_n(from, bytes, to); });
  }

  void fence() const {
    ++simulation().costs.fences;
    stream->drain();
  }

  static void enter_region(Label label) { simulation().costs.labels.insert(text(label)); }
  static void leave_region() {}

 private:
  static void count_copy(std::size_t& total, const std::byte* on_host, std::size_t bytes) {
    total += bytes;
    if (bytes > 0 && !GuardedMemory::pinned().contains(on_host))
      ++simulation().costs.pageable_copies;
  }

  /// As under CUDA, a launch that is refused does nothing but leave an error code.
  template <class Kernel>
  void launch(Label label, std::int64_t threads, std::function<void()> work) const {
    static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 4096 - 128,
                  "a functor must fit among a CUDA kernel's arguments");
    ++simulation().costs.launches;
    simulation().costs.labels.insert(text(label));
    if (threads > runtime().most_threads || std::exchange(runtime().refuse_next_launch, false)) {
      runtime().last_error = Runtime::refused_launch;
    } else if (simulation().measuring) {
      stream->queue([kernel = std::move(work)] {
        simulation().costs.pinned_bytes_written += GuardedMemory::pinned().bytes_written_by(kernel);
      });
    } else {
      stream->queue(std::move(work));
    }
  }
};

}  // namespace
}  // namespace support

template <>
struct haloark::detail::ExecutorFor<support::Stream*> {
  using type = ExecutorOn<support::SimulatedRuntime>;
};

namespace support {
namespace {

template <bool on_device>
class SimulatedMemory final : public Memory {
 public:
  const char* name() const override { return on_device ? "Simulated" : "SimulatedPinned"; }
  Place place() const override { return on_device ? Place::device : Place::shared; }
  Gpu gpu() const override { return on_device ? Gpu::cuda : Gpu::none; }
  haloark::Execution default_execution() const override { return &simulation().default_stream; }

  std::byte* allocate(int gpu_index, std::size_t bytes) const override {
    simulation().costs.gpus.insert(gpu_index);
    ++simulation().costs.allocations;
    simulation().costs.allocated_bytes += bytes;
    if (std::byte* const data = pool().allocate(bytes)) return data;
    throw std::bad_alloc();
  }
  void release(int /*gpu_index*/, std::byte* data, std::size_t /*bytes*/) const noexcept override {
    pool().release(data);
  }

 private:
  static GuardedMemory& pool() {
    return on_device ? GuardedMemory::device() : GuardedMemory::pinned();
  }
};

const Memory& SimulatedRuntime::memory() {
  static constexpr SimulatedMemory<true> memory{};
  return memory;
}

const Memory& SimulatedRuntime::staging_memory() {
  static constexpr SimulatedMemory<false> memory{};
  return memory;
}

class SimulatedPlatform final : public Platform {
 public:
  haloark::Execution exec() const override { return &simulation().test_stream; }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    return {SimulatedRuntime::memory().allocate(0, bytes),
            [](std::byte* data) { GuardedMemory::device().release(data); }};
  }

  void write(std::byte* to, std::vector<std::byte> bytes) const override {
    simulation().test_stream.queue(
        [to, bytes = std::move(bytes)] { std::ranges::copy(bytes, to); });
  }

  Costs measure(const std::function<void()>& work) const override {
    simulation().costs = {};
    simulation().measuring = true;
    work();
    simulation().measuring = false;
    return simulation().costs;
  }

  bool is_idle() const override {
    return simulation().default_stream.is_idle() && simulation().test_stream.is_idle();
  }
};

}  // namespace

Runtime& runtime() {
  static Runtime state;
  return state;
}

haloark::Execution second_gpu() { return &simulation().second_gpu; }

std::unique_ptr<Platform> start_platform(int& /*argc*/, char** /*argv*/) {
  shim().role = has_mode("gpu-aware") ? MpiRole::gpu_aware : MpiRole::host_only;
  return std::make_unique<SimulatedPlatform>();
}

}  // namespace support
