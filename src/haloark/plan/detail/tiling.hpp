#pragma once

#include <cstdint>

#include "haloark/core/box.hpp"
#include "haloark/core/detail/checksum.hpp"

namespace haloark::detail {

/// Tells whether boxes cover a whole exactly once, in constant space. They do just if their
/// corners, taken with alternating signs, cancel those of the whole; a sum of hashes stands for
/// that.
class Tiling {
 public:
  explicit Tiling(const Box3& whole) : balance_(corners_of(whole)) {}

  /// Makes the whole larger.
  void extend(const Box3& box) { balance_ += corners_of(box); }
  void add(const Box3& box) { balance_ -= corners_of(box); }
  /// Ranks that share the boxes may add theirs up.
  std::uint64_t balance() const { return balance_; }
  bool is_exact() const { return balance_ == 0; }

 private:
  static std::uint64_t corners_of(const Box3& box) {
    std::uint64_t sum = 0;
    if (box.empty()) return sum;
    for_each_index({{}, {2, 2, 2}}, [&](const Index3& upper) {
      const std::uint64_t hash = fingerprint(0, box.lo + upper * (box.hi - box.lo));
      sum += (upper[0] + upper[1] + upper[2]) % 2 == 0 ? hash : 0 - hash;
    });
    return sum;
  }

  std::uint64_t balance_;
};

}  // namespace haloark::detail
