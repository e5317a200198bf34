#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace haloark::detail {

/// As many counts for each of some ranks, such as one for each species.
class CountTable {
 public:
  void reset(std::size_t width) {
    width_ = width;
    ranks_.clear();
    counts_.clear();
  }

  /// Gives its counts, which are 0. The ranks must be added rising.
  std::span<std::int64_t> add(int rank) {
    ranks_.push_back(rank);
    counts_.resize(counts_.size() + width_);
    return std::span(counts_).last(width_);
  }

  std::size_t width() const { return width_; }
  std::span<const int> ranks() const { return ranks_; }
  std::span<const std::int64_t> row(std::size_t i) const {
    return std::span(counts_).subspan(i * width_, width_);
  }

  std::int64_t total(std::size_t column) const {
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < ranks_.size(); ++i) sum += row(i)[column];
    return sum;
  }

 private:
  std::size_t width_ = 1;
  std::vector<int> ranks_;
  std::vector<std::int64_t> counts_;
};

}  // namespace haloark::detail
