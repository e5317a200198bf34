#pragma once

#include <mpi.h>

#include <chrono>
#include <optional>
#include <span>
#include <string_view>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/comm/detail/progress.hpp"

namespace haloark::detail {

/// Every wait for other ranks has one. It keeps the process's other messages moving, and prints one
/// line when the wait has gone on for too long, so that no hang is silent.
class StallWarning {
 public:
  static constexpr double usual_seconds = 60;

  /// `note` is added to the line, and must outlive this object.
  explicit StallWarning(double seconds, std::string_view note = {})
      : seconds_(seconds), note_(note) {}

  /// Call it in each turn of a loop that waits. MPI_ANY_SOURCE stands for the other ranks.
  void waiting_for(int rank) {
    make_progress();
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

/// MPI_Waitall, with StallWarning. A rank may enter a call while another is still sending it an
/// Archive, so the first collective of a call must be waited for with this.
void wait_for(std::span<MPI_Request> requests);

/// Calls `start(request)`, which begins a collective, and waits for that.
template <class Start>
void wait_for_collective(const char* call, const Start& start) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(start(&request), call);
  wait_for({&request, 1});
}

}  // namespace haloark::detail
