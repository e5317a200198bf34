#include "haloark/archive/detail/archive_state.hpp"

#include <utility>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

ArchiveState::~ArchiveState() {
  if (!last_user_) return;
  const Executor& executor = last_user_->executor();
  if (executor.runtime_alive()) executor.fence();  // a kernel may still be using the bytes
}

std::shared_ptr<const void> ArchiveState::release_to_sends(const Executor& executor) {
  if (!released_) released_ = std::make_shared<std::vector<Buffer>>();
  released_->emplace_back();
  released_->back() = core.reallocate(executor, memory, core.capacity());
  return sends > 1 ? released_ : std::exchange(released_, nullptr);
}

std::byte* ArchiveState::stage(const Executor& executor, std::size_t bytes) {
  constexpr std::size_t spare = 64 << 10;  // so that small writes rarely fence
  bytes = round_up(bytes, 16);
  if (bytes > staging_.capacity() - staging_.size()) {
    if (staging_.size() > 0) executor.fence();  // an earlier upload may be reading them
    staging_.make_room(executor, executor.staging_memory(), bytes, spare);
  }
  return staging_.advance(Direction::pack, bytes);
}

void ArchiveState::use_on(const Execution& exec) {
  const Executor& executor = exec.executor();
  if (!executor.reaches(memory.place())) {
    fail("the Archive is in ", memory.name(), " memory, which the execution space ",
         executor.name(), " cannot reach");
  }
  if (executor.is_host()) return;
  const int gpu = executor.gpu_index();
  if (core.capacity() > 0 && core.gpu_index() != gpu && memory.place() == Place::device) {
    fail("the Archive's bytes are on GPU ", core.gpu_index(),
         " of this process, and the execution space runs on GPU ", gpu);
  }
  // Kept only where needed, since a caller may destroy a CUDA stream before the Archive.
  if (!executor.release_waits()) last_user_ = exec;
}

void ArchiveState::refuse_in_use() const {
  if (in_serialize)
    fail("the Archive is amid a write or a read: inside `serialize`, use the argument instead");
  fail("the Archive is being ", receiving ? "received" : "sent", ": finish that first");
}

}  // namespace haloark::detail
