#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "haloark/comm/detail/communicator.hpp"

namespace haloark::detail {

/// Memory that two ranks on one node share: a half that this rank writes, and one that it reads.
class SharedSegment {
 public:
  /// Only addresses are set aside. A page takes memory when it is first written.
  static constexpr std::size_t half_bytes = 128U << 20U;

  using Mapping = std::unique_ptr<std::byte, void (*)(std::byte*)>;
  SharedSegment(Mapping outbox, Mapping inbox, std::uint64_t identity)
      : outbox_(std::move(outbox)), inbox_(std::move(inbox)), identity_(identity) {}

  /// The same at both ends, and unlike any other segment's.
  std::uint64_t identity() const { return identity_; }
  std::byte* outbox() const { return outbox_.get(); }
  std::byte* inbox() const { return inbox_.get(); }

  /// About this much of each half takes memory.
  std::size_t written() const { return written_; }
  std::size_t received() const { return received_; }
  void note_written(std::size_t bytes) { written_ = std::max(written_, bytes); }
  void note_received(std::size_t bytes) { received_ = std::max(received_, bytes); }
  /// Gives the outbox's pages back to the system.
  void empty_outbox();

 private:
  Mapping outbox_;
  Mapping inbox_;
  std::uint64_t identity_;
  std::size_t written_ = 0;
  std::size_t received_ = 0;
};

/// Faulting in a segment's pages takes three times as long as an exchange through them. So a
/// process keeps the segments that it last closed, within these limits, for the plans after a
/// regrid.
inline constexpr std::size_t max_spare_segments = 64;
inline constexpr std::size_t max_spare_bytes = 32U << 20U;  // of inboxes

void close_segment(int peer, SharedSegment segment);

/// Opens a segment, by rank, to each peer that is on this node, if both are `willing` and the
/// system allows it. Each of the peers must make this call too, and list this rank.
std::map<int, SharedSegment> open_segments(const Communicator& comm, std::span<const int> peers,
                                           bool willing);

}  // namespace haloark::detail
