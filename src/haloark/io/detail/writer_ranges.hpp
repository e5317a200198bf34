#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "haloark/io/detail/tile.hpp"

namespace haloark::detail {

/// Which writer has which range of a record. A format may look them up only as they are asked for.
class WriterRanges {
 public:
  /// One start for each writer, and then the end.
  explicit WriterRanges(std::vector<std::int64_t> starts);
  WriterRanges(int writers, std::function<std::int64_t(int)> start)
      : writers_(writers), start_(std::move(start)) {}

  int writers() const { return writers_; }
  std::int64_t total() const { return start_(writers_); }
  Box3 range(int writer) const { return range(writer, writer + 1); }
  /// That of some consecutive writers.
  Box3 range(int first, int end) const;
  /// Those that have any of these rows, in order.
  std::vector<int> writers_with(const Box3& rows) const;

  friend bool operator==(const WriterRanges& a, const WriterRanges& b);

  /// The least box around a writer's cells. It is empty if the file does not tell.
  std::function<Box3(int)> cells = [](int /*writer*/) { return Box3{}; };

 private:
  int writer_with(std::int64_t row, int guess) const;

  int writers_;
  std::function<std::int64_t(int)> start_;
};

}  // namespace haloark::detail
