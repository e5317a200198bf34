// No lock guards a segment. Under the checked protocol a rank writes to the two slots of its outbox
// in turn, and only to peers that reply: a reply proves that the peer has finished with the slot
// written before the last. Under the agreed protocol the collective proves that it has finished
// with the last, so the outbox is one slot.
#include "haloark/comm/detail/shared_memory_backend.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "haloark/comm/detail/mpi_backend.hpp"
#include "haloark/comm/detail/shared_segment.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

constexpr std::size_t slot_bytes = SharedSegment::half_bytes / 2;

/// What MPI carries in a message's place. The agreed protocol needs only its first byte to arrive.
struct ReadyFlag {
  std::uint64_t slot = 0;
  std::uint64_t bytes = 0;
};

class SharedMemoryBackend final : public Backend {
 public:
  SharedMemoryBackend(std::map<int, SharedSegment> segments, MPI_Comm comm, Protocol protocol,
                      std::size_t part_bytes)
      : checked_(protocol == Protocol::checked) {
    for (auto& [rank, segment] : segments) peers_.emplace(rank, Peer{std::move(segment)});
    flags_.configure(comm, tag_for(protocol), {.part_bytes = part_bytes});
  }

  SharedMemoryBackend(const SharedMemoryBackend&) = delete;
  SharedMemoryBackend& operator=(const SharedMemoryBackend&) = delete;
  ~SharedMemoryBackend() override {
    for (auto& [rank, peer] : peers_) close_segment(rank, std::move(peer.segment));
  }

  bool accepts(const Message& message, const Message* reply) const override {
    if (message.header.failed || !peers_.contains(message.rank)) return false;
    if (!checked_) return message.bytes <= SharedSegment::half_bytes;
    return reply != nullptr && std::max(message.bytes, reply->bytes) <= slot_bytes;
  }

  void prepare(const Executor& executor) override {
    flags_.sends = sends;
    flags_.receives = receives;
    for (auto* const flags : {&flags_.sends, &flags_.receives}) {
      for (Message& flag : *flags) flag.bytes = checked_ ? sizeof(ReadyFlag) : 1;
    }
    flags_.prepare(executor);

    const std::size_t slots = checked_ ? 2 : 1;
    for (const Message& message : receives)
      peers_.at(message.rank).segment.note_received(slots * message.bytes);
    std::size_t total = 0;
    for (std::size_t i = 0; i < sends.size(); ++i) {
      Peer& peer = peers_.at(sends[i].rank);
      const ReadyFlag flag{checked_ ? peer.messages++ % 2 : 0, sends[i].bytes};
      std::memcpy(flags_.sends[i].data, &flag, flags_.sends[i].bytes);
      sends[i].data = peer.segment.outbox() + flag.slot * slot_bytes;
      peer.segment.note_written(slots * sends[i].bytes);
      total += sends[i].bytes;
    }
    largest_exchange_ = std::max(largest_exchange_, total);
  }

  void post(const Executor& executor) override {
    std::atomic_thread_fence(std::memory_order_release);  // the bytes, before their flag
    flags_.post(executor);
  }

  bool poll(const Executor& executor, Wait wait, StallWarning& warning) override {
    if (!flags_.poll(executor, wait, warning)) return false;
    std::atomic_thread_fence(std::memory_order_acquire);
    for (std::size_t i = 0; i < receives.size(); ++i) {
      Message& message = receives[i];
      ReadyFlag flag{0, message.bytes};
      if (checked_) std::memcpy(&flag, flags_.receives[i].data, sizeof flag);
      message.header = flags_.receives[i].header;

      if (flag.bytes != message.bytes) message.header.signature = ~sends.front().header.signature;
      message.data = peers_.at(message.rank).segment.inbox() + flag.slot % 2 * slot_bytes;
    }
    return true;
  }

  bool is_over() override { return flags_.is_over(); }

  // A bunch of particles that visits each neighbour in turn would leave its pages in every outbox.
  void trim() override {
    std::size_t written = 0;
    for (const auto& [rank, peer] : peers_) written += peer.segment.written();
    if (written <= 2 * largest_exchange_) return;
    for (auto& [rank, peer] : peers_) {
      if (peer.segment.written() > 0) peer.segment.empty_outbox();
    }
  }

 private:
  struct Peer {
    SharedSegment segment;
    std::uint64_t messages = 0;
  };

  bool checked_;
  std::map<int, Peer> peers_;
  MpiBackend flags_;
  std::size_t largest_exchange_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_shared_memory_backend(const Executor& executor,
                                                    const Communicator& comm, Protocol protocol,
                                                    std::span<const int> neighbours,
                                                    TransportConfig& config) {
  auto segments = open_segments(comm, neighbours, executor.is_host() && config.may_bypass_mpi);
  if (segments.empty()) return nullptr;
  config.choice.reason +=
      concat(", which is shared with ", segments.size(), " of ", neighbours.size(), " neighbours");
  return std::make_unique<SharedMemoryBackend>(std::move(segments), comm.handle(), protocol,
                                               config.part_bytes);
}

}  // namespace haloark::detail
