#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/archive/detail/copy_batch.hpp"

namespace haloark::detail {

/// Appends to some Archives, or extractions from them, recorded once and replayed as one launch.
/// A replay may be given Archives at other addresses.
class Recording {
 public:
  static constexpr int no_archive = -1;

  /// Starts afresh. It gives stand-ins for the Archives, on which to make the appends.
  std::span<ArchiveCore> begin(Direction direction, std::span<const ArchiveCore> archives);
  void reserve(std::size_t copies) { entries_.reserve(copies); }
  /// Records a copy to or from the Archive of that number.
  void add(const StridedCopy& copy, int archive = no_archive) {
    entries_.emplace_back(copy, archive);
  }
  /// Orders the copies for speed, and does whatever may allocate.
  void end(const Executor& executor);

  bool is_complete() const { return complete_; }

  /// Queues the launch, and moves the Archives' cursors.
  void replay(const Executor& executor, Label label, std::span<ArchiveCore> archives = {});

 private:
  void follow(std::span<const ArchiveCore> archives);

  Direction direction_ = Direction::pack;
  std::vector<std::pair<StridedCopy, int>> entries_;  // until the end
  std::vector<ArchiveCore> archives_;                 // where the batch's copies point
  CopyBatch batch_;
  std::vector<int> archive_of_;  // for each of the batch's copies
  bool complete_ = false;
};

}  // namespace haloark::detail
