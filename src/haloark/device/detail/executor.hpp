#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "haloark/core/detail/strided_array.hpp"
#include "haloark/device/detail/label.hpp"

// All that compiled code knows of memory spaces and execution spaces.
namespace haloark {

class Execution;

namespace detail {

// The layers above define the jobs and their kernels.
struct CopyLaunch;
struct ParticleSearch;
struct Bucketing;
struct Backfill;
struct LoadSum;
struct Relocation;
struct SortKeys;
struct RadixPass;
struct ListBins;

/// Host work is cut into at most this many shares, one for each thread.
inline constexpr int max_host_shares = 256;

enum class Gpu : std::uint8_t { none, cuda, hip, sycl };

/// A memory space.
class Memory {
 public:
  virtual const char* name() const = 0;
  virtual Place place() const = 0;
  /// Whose support an MPI needs to read this memory.
  virtual Gpu gpu() const = 0;
  /// Where work goes when the caller names no instance.
  virtual Execution default_execution() const = 0;

  /// `gpu_index` is that of the Executor which will use the bytes.
  virtual std::byte* allocate(int gpu_index, std::size_t bytes) const = 0;
  virtual void release(int gpu_index, std::byte* data, std::size_t bytes) const noexcept = 0;

 protected:
  ~Memory() = default;
};

/// An execution-space instance. Kernels and copies run in order, and are done only after `fence`.
/// A launch that the runtime refuses throws.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual Executor* copy_into(void* storage) const = 0;
  virtual bool runtime_alive() const = 0;
  /// Has `work` called once, just before the runtime ends.
  virtual void at_runtime_end(std::function<void()> work) const = 0;

  virtual const char* name() const = 0;
  /// Host work is done when its launch returns, and its memory can be read directly.
  virtual bool is_host() const = 0;
  /// Which of the process's GPUs runs the work. A host names Kokkos' default one.
  virtual int gpu_index() const = 0;
  virtual bool reaches(Place place) const = 0;
  virtual const Memory& memory() const = 0;
  /// Pinned memory, which the host, the device and any MPI can all read.
  virtual const Memory& staging_memory() const = 0;
  /// Whether the runtime waits for queued work before it frees memory.
  virtual bool release_waits() const = 0;

  /// Into how many shares a host cuts work that could keep `worthwhile` threads busy.
  int shares(std::int64_t worthwhile) const {
    // Asking for the number of threads is not free, so small work does not.
    if (worthwhile <= 1) return 1;
    return static_cast<int>(std::min<std::int64_t>({worthwhile, host_threads(), max_host_shares}));
  }
  /// A host's kernel: calls `work` with the number of each share.
  template <class Work>
  void for_each_share(Label label, int shares, const Work& work) const {
    run_shares(label, shares, std::cref(work));
  }

  /// A device's kernels.
  virtual void launch(const CopyLaunch& job) const = 0;
  virtual void launch(const ParticleSearch& job) const = 0;
  virtual void launch(const Bucketing& job) const = 0;
  virtual void launch(const Backfill& job) const = 0;
  virtual void launch(const LoadSum& job) const = 0;
  virtual void launch(const Relocation& job) const = 0;
  virtual void launch(const SortKeys& job) const = 0;
  virtual void launch(const RadixPass& job) const = 0;
  virtual void launch(const ListBins& job) const = 0;

  virtual void upload(std::byte* to, const std::byte* from_host, std::size_t bytes) const = 0;
  virtual void download(std::byte* to_host, const std::byte* from, std::size_t bytes) const = 0;
  virtual void fence() const = 0;

  virtual void enter_region(Label label) const = 0;
  virtual void leave_region() const = 0;

 protected:
  virtual int host_threads() const = 0;
  virtual void run_shares(Label label, int shares, const std::function<void(int)>& work) const = 0;
};

/// Names a stretch of work for profilers.
class Region {
 public:
  Region(const Executor& executor, Label label) : executor_(executor) {
    executor.enter_region(label);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { executor_.leave_region(); }

 private:
  const Executor& executor_;
};

}  // namespace detail
}  // namespace haloark
