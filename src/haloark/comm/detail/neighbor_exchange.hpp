#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/comm/detail/backend.hpp"

namespace haloark::detail {

/// Carries one Archive to each of some ranks and one from each of some, again and again. The
/// Archives borrow their bytes from the back ends.
class NeighborExchange {
 public:
  /// Collective, among ranks that have met. `neighbours` are those that this rank usually both
  /// sends to and receives from; it may exchange with any other too.
  NeighborExchange(const Executor& executor, MPI_Comm parent, Protocol protocol,
                   std::span<const int> neighbours, const TransportOptions& options);

  const Communicator& comm() const { return comm_; }
  const TransportConfig& config() const { return config_; }
  /// True after a disagreement, when nobody knows which messages belong to which call.
  bool is_out_of_step() const { return out_of_step_; }

  /// Makes room for messages of these ranks and sizes, by rising rank. The peers must give the same
  /// signature, and are told the layout.
  void prepare(const Executor& executor, std::span<const Message> sends,
               std::span<const Message> receives, const MessageHeader& header = {});
  /// Frees shared pages that are rarely needed. Only after the agreed protocol's collective.
  void trim();
  /// An empty Archive for each send, to pack into.
  std::span<ArchiveCore> outgoing() { return outgoing_; }

  /// Sends them. Its one fence completes the pack, and retires the last unpack, which reads the
  /// bytes that are about to be received into. False if it needed none.
  bool start(const Executor& executor);
  /// True once all is sent and received. Throws if a peer has failed or gives another signature.
  bool advance(const Executor& executor, Wait wait);
  /// Instead of `advance`, if nobody waits: true once the buffers may be freed.
  bool is_over();

  /// Once `advance` has returned true: an Archive for each receive, and its sender's layout.
  std::span<ArchiveCore> incoming() { return incoming_; }
  std::span<const int> incoming_layouts() const { return layouts_; }

  /// Takes the place of a whole exchange on a rank that has failed. It tells the ranks in `sends`
  /// so, and drops one message from each in `receives`. It neither allocates on the device nor
  /// fences.
  void send_error(const Executor& executor, std::span<const Message> sends,
                  std::span<const Message> receives, std::string_view cause);

 private:
  using Messages = std::vector<Message> Backend::*;

  void assign(Messages list, std::span<const Message> messages, std::span<const Message> replies,
              std::vector<Message*>& assigned);

  Communicator comm_;
  TransportConfig config_;
  std::vector<std::unique_ptr<Backend>> backends_;
  std::vector<Backend*> active_;  // those that have a message in this exchange
  StallWarning warning_{0};
  std::uint64_t exchanges_ = 0;
  MessageHeader header_;
  bool out_of_step_ = false;

  std::vector<Message*> sends_;  // in the back ends' lists, by rising rank
  std::vector<Message*> receives_;
  std::vector<ArchiveCore> outgoing_;
  std::vector<ArchiveCore> incoming_;
  std::vector<int> layouts_;
};

}  // namespace haloark::detail
