#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haloark/comm/detail/backend.hpp"
#include "haloark/device/detail/buffer.hpp"

namespace haloark::detail {

/// Gives MPI the device's buffers, in parts of a limited length.
///
/// A header must reach the host even if the bytes cannot, so it travels outside them: the signature
/// as the tag, and the layout as the length of some padding.
class MpiBackend : public Backend {
 public:
  /// With a tag, the protocol is the agreed one. Without, it needs all of the communicator's tags.
  /// Both ends must cut messages by the same `config`.
  void configure(MPI_Comm comm, std::optional<int> tag, const TransportConfig& config);

  bool accepts(const Message& /*message*/, const Message* /*reply*/) const override { return true; }
  /// A lone message that has its `data` already stays there.
  void prepare(const Executor& executor) override;
  void post(const Executor& executor) override;
  bool poll(const Executor& executor, Wait wait, StallWarning& warning) override;
  bool is_over() override;

 protected:
  /// One MPI message.
  struct Part {
    MPI_Request request = MPI_REQUEST_NULL;
    Message* message = nullptr;
    std::size_t offset = 0;  // in its direction's bytes
    std::size_t bytes = 0;
    bool last = true;  // of its message
  };

  void post_receives(std::byte* bytes);
  void post_sends(const std::byte* bytes, std::size_t first, std::size_t end);
  /// Whether the parts before `end` have been sent.
  bool test_sends(std::size_t end);
  virtual void on_arrival(const Executor& /*executor*/, const Part& /*part*/) {}

  bool failed_ = false;
  std::span<std::byte> send_bytes_;
  std::span<std::byte> receive_bytes_;
  std::vector<Part> send_parts_;
  std::vector<Part> receive_parts_;

 private:
  std::span<std::byte> lay_out(const Executor& executor, std::span<Message> messages,
                               Buffer& buffer) const;
  void split(std::span<Message> messages, const std::byte* start, bool sending,
             std::vector<Part>& parts) const;
  std::size_t padding() const;
  int tag_of(const Part& part) const;
  bool test_receive(const Executor& executor, Part& part, bool probe, StallWarning& warning);
  void accept(const Executor& executor, const Part& part, const MPI_Status& status);

  MPI_Comm comm_ = MPI_COMM_NULL;
  std::optional<int> tag_;
  TransportConfig config_;
  Buffer outbox_;
  Buffer inbox_;
  std::size_t sent_ = 0;  // parts that are done
  std::size_t received_ = 0;
  std::size_t missing_bytes_ = 0;  // of the message that is arriving
};

/// The direct or the staged one, as `config` says.
std::unique_ptr<MpiBackend> make_mpi_backend(MPI_Comm comm, std::optional<int> tag,
                                             const TransportConfig& config);

inline std::optional<int> tag_for(Protocol protocol) {
  return protocol == Protocol::agreed ? std::optional(agreed_tag) : std::nullopt;
}

/// Receives one MPI message into nowhere, and returns its tag.
int discard_message(MPI_Comm comm, int source, int tag);

}  // namespace haloark::detail
