#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace haloark::detail {

/// Prints one line when a wait for other ranks has gone on for too long, so that no hang is silent.
class Patience {
 public:
  /// `note` is added to the line, and must outlive this object.
  explicit Patience(double seconds, std::string_view note = {}) : seconds_(seconds), note_(note) {}

  /// Call it in each turn of a loop that waits.
  void waiting_for(int rank) {
    if (++turns_ % turns_between_looks == 0) look_at_clock(rank);
  }

 private:
  static constexpr unsigned turns_between_looks = 256;

  void look_at_clock(int rank);

  double seconds_;
  std::string_view note_;
  unsigned turns_ = 0;
  bool warned_ = false;
  std::optional<std::chrono::steady_clock::time_point> start_;
};

}  // namespace haloark::detail
