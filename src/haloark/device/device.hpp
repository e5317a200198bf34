#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "haloark/core/descriptor.hpp"
#include "haloark/device/label.hpp"
#include "haloark/device/row_check.hpp"

// The seam: all that compiled code knows of memory spaces and execution spaces.
namespace haloark {

class Execution;

namespace detail {

struct Piece;
struct Search;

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

  /// `gpu_index` is that of the Device which will use the bytes.
  virtual std::byte* allocate(int gpu_index, std::size_t bytes) const = 0;
  virtual void release(int gpu_index, std::byte* data, std::size_t bytes) const noexcept = 0;

 protected:
  ~Memory() = default;
};

/// Pieces to be moved by one kernel. Their targets are disjoint, but for a sum's terms.
struct Launch {
  Label label = Label::copy;
  std::span<const Piece> pieces;
  const Piece* resident = nullptr;  // the same in device memory, if they do not fit in a functor
  RowCheck check{};
};

/// An execution-space instance. Kernels and copies run in order, and are done only after `fence`.
/// A launch that the runtime refuses throws.
class Device {
 public:
  virtual ~Device() = default;
  virtual Device* copy_into(void* storage) const = 0;
  virtual bool runtime_alive() const = 0;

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

  virtual void transfer(const Launch& launch) const = 0;
  /// Gives the number of shares that it is cut into.
  virtual int search(const Search& job) const = 0;
  /// For the first `count` of the job's findings.
  virtual void wrap(const Search& job, std::int64_t count) const = 0;

  virtual void upload(std::byte* to, const std::byte* from_host, std::size_t bytes) const = 0;
  virtual void download(std::byte* to_host, const std::byte* from, std::size_t bytes) const = 0;
  virtual void fence() const = 0;

  virtual void enter_region(Label label) const = 0;
  virtual void leave_region() const = 0;
};

/// Names a stretch of work for profilers.
class Region {
 public:
  Region(const Device& device, Label label) : device_(device) { device.enter_region(label); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { device_.leave_region(); }

 private:
  const Device& device_;
};

}  // namespace detail
}  // namespace haloark
