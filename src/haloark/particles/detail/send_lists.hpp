#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/detail/sparse_count_exchange.hpp"
#include "haloark/device/detail/buffer.hpp"
#include "haloark/particles/detail/search.hpp"
#include "haloark/plan/detail/backfill.hpp"

namespace haloark::detail {

/// Which rows go where in one migration. The host sorts them, and kernels read the lists.
class SendLists {
 public:
  /// Counts the listed particles, whose list must live until `write`.
  void count(std::span<const Destination> listed, int own_rank);

  std::span<const PeerCount> outgoing() const { return outgoing_; }  // by rising rank
  std::span<const Row> holes() const { return holes_; }
  std::int64_t sent() const { return std::ssize(holes_) - removed_; }
  std::int64_t removed() const { return removed_; }
  bool any_wraps() const { return any_wraps_; }

  void make_room(const Executor& executor, const Backfill& backfill);
  /// Sorts the rows into the lists below, and queues their upload.
  void write(const Executor& executor, const Backfill& backfill);

  const Row* removed_rows() const { return rows_; }
  const Row* sent_rows() const { return rows_ + removed_; }  // by destination
  const Row* arrival_rows() const { return rows_ + holes_.size(); }
  /// Particle `moved_from()[k]` fills the hole at `moved_to()[k]`.
  const Row* moved_to() const { return arrival_rows() + arrivals_; }
  const Row* moved_from() const { return moved_to() + moves_; }

 private:
  std::size_t peer_index(int rank);
  std::size_t bytes(const Backfill& backfill) const;

  std::span<const Destination> listed_;
  int own_rank_ = 0;
  std::int64_t removed_ = 0;
  bool any_wraps_ = false;
  std::vector<PeerCount> outgoing_;
  std::vector<Row> holes_;
  std::vector<Row*> cursors_;
  Buffer on_host_;
  Buffer on_device_;
  const Row* rows_ = nullptr;  // in whichever of the two the kernels read
  std::int64_t arrivals_ = 0;
  std::int64_t moves_ = 0;
};

}  // namespace haloark::detail
