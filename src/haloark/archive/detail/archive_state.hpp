#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/archive/detail/index_checker.hpp"
#include "haloark/archive/detail/object_frame.hpp"
#include "haloark/core/detail/overlap.hpp"
#include "haloark/device/execution.hpp"

namespace haloark::detail {

/// What a user's Archive owns. Messages in flight share it, so the Archive itself may move or end.
struct ArchiveState {
  explicit ArchiveState(const Memory& space) : memory(space) {}
  ArchiveState(const ArchiveState&) = delete;
  ArchiveState& operator=(const ArchiveState&) = delete;
  ~ArchiveState();

  /// Throws unless `exec` may move that cursor now.
  void begin(Direction direction, const Execution& exec) {
    direction == Direction::pack ? check_writable() : check_readable();
    use_on(exec);
    indices.report();
  }
  void check_readable() const {
    if (receiving || in_serialize) refuse_in_use();
  }
  void check_writable() const {
    if (receiving || in_serialize || sends > 0) refuse_in_use();
  }
  /// Throws if `exec` cannot reach the bytes. Otherwise they will outlast its work.
  void use_on(const Execution& exec);

  void clear() {
    core.clear();
    open_frame.reset();
  }
  void rewind() {
    core.seek(Direction::unpack, 0);
    open_frame.reset();
  }

  /// Keeps the contents. Growing fences `executor`.
  void reserve(const Executor& executor, std::size_t capacity) {
    if (capacity > core.capacity()) core.reallocate(executor, memory, capacity);
  }
  /// The same, but at least doubling, so that appending takes amortised constant time.
  void grow_to_hold(const Executor& executor, std::size_t needed) {
    if (needed > core.capacity()) reserve(executor, std::max(needed, 2 * core.capacity()));
  }
  /// Moves the contents to new memory. The result owns all that sends in flight may be reading.
  std::shared_ptr<const void> release_to_sends(const Executor& executor);

  /// Pinned bytes that no queued work uses. It fences only when it has to start over.
  std::byte* stage(const Executor& executor, std::size_t bytes);

  const Memory& memory;
  ArchiveCore core;
  /// The objects of a write that is partly read. The read cursor stays at their start.
  std::optional<ObjectFrame> open_frame;
  int sends = 0;
  bool receiving = false;
  bool in_serialize = false;  // a user's `serialize` may be running

  // Scratch, kept so that a warm Archive allocates nothing.
  CopyBatch batch;
  Spans spans;
  IndexChecker indices;
  std::shared_ptr<void> message_scratch;  // of the layer that sends and receives

 private:
  [[noreturn]] void refuse_in_use() const;

  ArchiveCore staging_;
  std::optional<Execution> last_user_;
  std::shared_ptr<std::vector<Buffer>> released_;  // for the Archive's other sends
};

}  // namespace haloark::detail
