#pragma once

#include <cstddef>
#include <functional>
#include <map>

namespace support {

inline constexpr std::byte poison{0xdb};

/// Memory whose addresses are never used twice, so that touching a freed block faults. A block
/// starts as poison and ends just before a page that faults too.
class GuardedMemory {
 public:
  /// The simulated device's: touching it faults, except while it is Open.
  static GuardedMemory& device();
  /// Its pinned host memory, which is always open.
  static GuardedMemory& pinned();

  /// Null if there is no room.
  std::byte* allocate(std::size_t bytes);
  void release(std::byte* data);
  bool contains(const void* address) const;
  /// Runs `work` on open memory, and gives the blocks' bytes on the pages that it wrote to.
  /// Watching pages also sees a value written over an equal one, as a warm call would.
  std::size_t bytes_written_by(const std::function<void()>& work);

  /// Lets a kernel, a copy or a GPU-aware MPI at the device's memory.
  class Open {
   public:
    Open() { device().set_open(true); }
    Open(const Open&) = delete;
    Open& operator=(const Open&) = delete;
    ~Open() { device().set_open(false); }
  };

 private:
  explicit GuardedMemory(bool open);
  void set_open(bool open);

  std::byte* start_;
  std::size_t used_ = 0;
  bool open_;
  std::map<std::byte*, std::size_t> blocks_;  // by the address given out; each ends with a page
};

}  // namespace support
