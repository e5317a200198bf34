#pragma once

#include <cstddef>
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
  SharedSegment(Mapping outbox, Mapping inbox)
      : outbox_(std::move(outbox)), inbox_(std::move(inbox)) {}

  std::byte* outbox() const { return outbox_.get(); }
  std::byte* inbox() const { return inbox_.get(); }
  /// Gives the outbox's pages back to the system.
  void empty_outbox() const;

 private:
  Mapping outbox_;
  Mapping inbox_;
};

/// Opens a segment, by rank, to each peer that is on this node, if both are `willing` and the
/// system allows it. Each of the peers must make this call too, and list this rank.
std::map<int, SharedSegment> open_segments(const Communicator& comm, std::span<const int> peers,
                                           bool willing);

}  // namespace haloark::detail
