#pragma once

#include <span>
#include <vector>

#include "haloark/archive/detail/device_copy.hpp"
#include "haloark/archive/detail/host_kernels.hpp"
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

  void reserve(std::size_t copies) { copies_.reserve(copies); }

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
    if (!uploaded_ && !copies_.empty() && !executor.is_host()) upload_table(executor);
  }

  /// Queues the launch. A table too long for a functor is uploaded, and may fence, whenever it
  /// differs from the last such table.
  void run(const Executor& executor, Label label, const IndexCheck& check = {}) {
    if (copies_.empty()) return;
    executor.is_host() ? move_on_host(executor, label, copies_)
                       : run_on_device(executor, label, check);
  }

 private:
  void upload_table(const Executor& executor);
  void run_on_device(const Executor& executor, Label label, const IndexCheck& check);

  std::vector<StridedCopy> copies_;
  std::vector<DeviceCopy> table_;
  CopyLaunch launch_;
  MirroredBuffer resident_;
  std::size_t resident_copies_ = 0;
  bool fences_ = true;
  bool uploaded_ = false;
};

/// Queues a launch of one copy.
void launch(const Executor& executor, Label label, const StridedCopy& copy);

}  // namespace haloark::detail
