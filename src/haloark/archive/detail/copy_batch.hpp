#pragma once

#include <span>
#include <vector>

#include "haloark/archive/detail/index_check.hpp"
#include "haloark/archive/detail/strided_copy.hpp"
#include "haloark/device/detail/buffer.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// Copies that move in one launch. It can be run again and again, and keeps
/// its storage when cleared.
class CopyBatch {
 public:
  CopyBatch() = default;
  /// A long table must not be rewritten while it is being uploaded, so the batch fences after an
  /// upload. An owner that fences between any two runs can spare it that.
  static CopyBatch fenced_by_owner() {
    CopyBatch batch;
    batch.fences_ = false;
    return batch;
  }

  void clear() {
    copies_.clear();
    uploaded_ = false;
  }

  void add(const StridedCopy& copy) {
    if (copy.bytes() == 0) return;
    copies_.push_back(copy);
    uploaded_ = false;
  }

  std::span<StridedCopy> edit() {
    uploaded_ = false;
    return copies_;
  }

  /// Does ahead of `run` whatever may allocate.
  void prepare(const Executor& executor) {
    if (!uploaded_ && !executor.is_host()) upload_table(executor);
  }

  /// Queues the launch. A table too long for a functor is uploaded, and may fence, whenever it
  /// differs from the last such table.
  void run(const Executor& executor, Label label, const IndexCheck& check = {}) {
    if (copies_.empty()) return;
    prepare(executor);
    executor.copy(label, copies_, resident_.as<const StridedCopy>(), check);
  }

 private:
  void upload_table(const Executor& executor);

  std::vector<StridedCopy> copies_;
  Buffer resident_;
  Buffer pinned_;  // what `resident_` was copied from
  std::size_t resident_copies_ = 0;
  bool fences_ = true;
  bool uploaded_ = false;
};

/// Queues a launch of one copy.
inline void launch(const Executor& executor, Label label, const StridedCopy& copy) {
  if (copy.bytes() > 0) executor.copy(label, {&copy, 1}, nullptr, {});
}

}  // namespace haloark::detail
