#pragma once

#include <vector>

#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/particles/detail/geometry.hpp"

namespace haloark::detail {

/// Adds whole periods to the positions of the ghosts that are periodic images.
class ImageShifts {
 public:
  /// Takes the periods. The caller has fenced since the last call.
  void set_periods(const Executor& executor, const Geometry& geometry);

  void clear() { ranges_.clear(); }
  /// Notes that the rows from `first` to `end` are that image.
  void add(std::int64_t first, std::int64_t end, const Index3& image);

  void run(const Executor& executor, const Positions& positions);

 private:
  struct Range {
    std::int64_t first;
    std::int64_t count;
    int axis;
    std::int64_t periods;
  };

  std::vector<Range> ranges_;
  MirroredBuffer offsets_;
  CopyBatch batch_;
};

}  // namespace haloark::detail
