#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/discovery.hpp"
#include "haloark/device/buffer.hpp"
#include "haloark/device/search.hpp"
#include "haloark/plan/refill.hpp"

namespace haloark::detail {

/// Which rows go where in one migration. The host sorts them, and kernels read the lists.
class Manifest {
 public:
  struct Lists {
    Row* removed;
    Row* sent;  // by destination
    Row* arrivals;
    Row* fill_to;
    Row* fill_from;
  };

  /// Counts the findings, which must live until `write`.
  void count(std::span<const Finding> findings, int own_rank);

  std::span<const PeerCount> outgoing() const { return outgoing_; }  // by rising rank
  std::span<const Row> holes() const { return holes_; }
  std::int64_t sent() const { return std::ssize(holes_) - removed_; }
  std::int64_t removed() const { return removed_; }
  bool any_wraps() const { return any_wraps_; }

  void make_room(const Device& device, const Refill& refill);
  /// Gives the lists in device memory, ordered on the device.
  Lists write(const Device& device, const Refill& refill);

 private:
  std::size_t peer_index(int rank);
  std::size_t bytes(const Refill& refill) const;

  std::span<const Finding> findings_;
  int own_rank_ = 0;
  std::int64_t removed_ = 0;
  bool any_wraps_ = false;
  std::vector<PeerCount> outgoing_;
  std::vector<Row> holes_;
  std::vector<Row*> cursors_;
  Buffer on_host_;
  Buffer on_device_;
};

}  // namespace haloark::detail
