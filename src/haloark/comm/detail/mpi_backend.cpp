// Under the checked protocol a receive is posted under the tag that it expects, and the peer is
// probed for any other. Receiving under any tag would be simpler, but Open MPI 4 writes past the
// end of a buffer that proves too short.
#include "haloark/comm/detail/mpi_backend.hpp"

#include <algorithm>

#include "haloark/archive/detail/archive_core.hpp"

namespace haloark::detail {
namespace {

/// Keeps the tags below 32768, which every MPI has.
constexpr int signature_tags = 16383;
constexpr int failed_tag = 0;
/// A message is this much shorter than its room for each step of its layout.
constexpr std::size_t layout_step = 16;

// A tag is odd if more parts follow, so that an unexpected message can be thrown away whole.
int checked_tag(const MessageHeader& header, bool last) {
  if (header.failed) return failed_tag;
  return 2 * (1 + static_cast<int>(header.signature % signature_tags)) + (last ? 0 : 1);
}

void discard_all_parts(MPI_Comm comm, int source, StallWarning& warning) {
  for (bool done = false; !done; warning.waiting_for(source)) {
    int arrived = 0;
    check_mpi(MPI_Iprobe(source, MPI_ANY_TAG, comm, &arrived, MPI_STATUS_IGNORE), "MPI_Iprobe");
    done = arrived != 0 && discard_message(comm, source, MPI_ANY_TAG) % 2 == 0;
  }
}

bool is_complete(MPI_Request& request, MPI_Status& status) {
  int done = 0;
  check_mpi(MPI_Test(&request, &done, &status), "a message");
  return done != 0;
}

/// False if the receive had already been matched, in which case it has now completed.
bool cancel(MPI_Request& request, MPI_Status& status) {
  check_mpi(MPI_Cancel(&request), "MPI_Cancel");
  check_mpi(MPI_Wait(&request, &status), "a message");
  int cancelled = 0;
  MPI_Test_cancelled(&status, &cancelled);
  return cancelled != 0;
}

std::size_t length_of(const MPI_Status& status) {
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  return count;
}

}  // namespace

int discard_message(MPI_Comm comm, int source, int tag) {
  MPI_Status status;
  check_mpi(MPI_Probe(source, tag, comm, &status), "MPI_Probe");
  std::vector<std::byte> nowhere(length_of(status));
  check_mpi(MPI_Recv(nowhere.data(), static_cast<int>(nowhere.size()), MPI_BYTE, source,
                     status.MPI_TAG, comm, MPI_STATUS_IGNORE),
            "MPI_Recv");
  return status.MPI_TAG;
}

void MpiBackend::configure(MPI_Comm comm, std::optional<int> tag, const TransportConfig& config) {
  comm_ = comm;
  tag_ = tag;
  config_ = config;
}

std::size_t MpiBackend::padding() const {
  return tag_ ? 0 : (MessageHeader::layouts - 1) * layout_step;
}

int MpiBackend::tag_of(const Part& part) const {
  return tag_ ? *tag_ : checked_tag(part.message->header, part.last);
}

void MpiBackend::prepare(const Executor& executor) {
  const std::vector<Message>& any = sends.empty() ? receives : sends;
  failed_ = !any.empty() && any.front().header.failed;
  sent_ = 0;
  received_ = 0;
  missing_bytes_ = 0;
  send_parts_.clear();
  receive_parts_.clear();
  if (failed_) {
    send_bytes_ = receive_bytes_ = {};
    for (Message& message : sends) send_parts_.push_back({.message = &message});
    return;
  }
  send_bytes_ = lay_out(executor, sends, outbox_);
  receive_bytes_ = lay_out(executor, receives, inbox_);
  split(sends, send_bytes_.data(), true, send_parts_);
  split(receives, receive_bytes_.data(), false, receive_parts_);
}

// Agreed messages lie end to end, so that one copy can pack for several peers. Their sizes drift,
// and a GPU-aware MPI registers each new address at some cost, so their buffer has room to spare.
std::span<std::byte> MpiBackend::lay_out(const Executor& executor, std::span<Message> messages,
                                         Buffer& buffer) const {
  if (messages.size() == 1 && messages[0].data != nullptr)
    return {messages[0].data, messages[0].bytes};
  const auto room = [&](const Message& message) {
    return tag_ ? message.bytes : round_up(message.bytes + padding(), 16);
  };
  std::size_t total = 0;
  for (const Message& message : messages) total += room(message);
  const std::size_t drift = buffer.size() > 0 ? total / 4 : 0;  // as that of ghost particles
  buffer.make_room(executor, executor.memory(), total, tag_ ? total / 2 : drift);
  ArchiveCore all(Direction::pack, buffer.data(), total);
  for (Message& message : messages) message.data = all.advance(Direction::pack, room(message));
  return {buffer.data(), buffer.size()};
}

// Both ends cut a message by its room, so they agree on the number of parts whatever its layout.
void MpiBackend::split(std::span<Message> messages, const std::byte* start, bool sending,
                       std::vector<Part>& parts) const {
  for (Message& message : messages) {
    const std::size_t room = message.bytes + padding();
    const std::size_t used = room - (sending ? message.header.layout * layout_step : 0);
    const std::size_t part_bytes = config_.part_bytes_of(room);
    for (std::size_t done = 0; done < room; done += part_bytes) {
      const std::size_t first = std::min(done, used);
      parts.push_back({.message = &message,
                       .offset = static_cast<std::size_t>(message.data - start) + first,
                       .bytes = std::min(used - first, part_bytes),
                       .last = room - done <= part_bytes});
    }
  }
}

void MpiBackend::post(const Executor& /*executor*/) {
  post_receives(receive_bytes_.data());
  post_sends(send_bytes_.data(), 0, send_parts_.size());
}

void MpiBackend::post_receives(std::byte* bytes) {
  for (Part& part : receive_parts_) {
    check_mpi(MPI_Irecv(bytes + part.offset, static_cast<int>(part.bytes), MPI_BYTE,
                        part.message->rank, tag_of(part), comm_, &part.request),
              "MPI_Irecv");
  }
}

void MpiBackend::post_sends(const std::byte* bytes, std::size_t first, std::size_t end) {
  for (Part& part : std::span(send_parts_).subspan(first, end - first)) {
    check_mpi(MPI_Isend(bytes + part.offset, static_cast<int>(part.bytes), MPI_BYTE,
                        part.message->rank, tag_of(part), comm_, &part.request),
              "MPI_Isend");
  }
}

bool MpiBackend::poll(const Executor& executor, Wait wait, StallWarning& warning) {
  for (; failed_ && received_ < receives.size(); ++received_)
    discard_all_parts(comm_, receives[received_].rank, warning);

  constexpr unsigned turns_between_probes = 64;
  for (; received_ < receive_parts_.size(); ++received_) {
    Part& part = receive_parts_[received_];
    for (unsigned turn = 1;; ++turn) {
      const bool probe = !tag_ && (wait == Wait::no || turn % turns_between_probes == 0);
      if (test_receive(executor, part, probe, warning)) break;
      warning.waiting_for(part.message->rank);
      if (wait == Wait::no) return false;
    }
  }
  while (!test_sends(send_parts_.size())) {
    warning.waiting_for(send_parts_[sent_].message->rank);
    if (wait == Wait::no) return false;
  }
  return true;
}

bool MpiBackend::test_sends(std::size_t end) {
  MPI_Status status;
  while (sent_ < end && is_complete(send_parts_[sent_].request, status)) ++sent_;
  return sent_ >= end;
}

// Messages from one rank keep their order. So if another is there while this receive is unmatched,
// the peer has sent that in its place.
bool MpiBackend::test_receive(const Executor& executor, Part& part, bool probe,
                              StallWarning& warning) {
  if (part.request == MPI_REQUEST_NULL) return true;  // cancelled with an earlier part
  MPI_Status status;
  if (is_complete(part.request, status)) {
    accept(executor, part, status);
    return true;
  }
  if (!probe) return false;
  Message& message = *part.message;
  int found = 0;
  MPI_Status unexpected;
  check_mpi(MPI_Iprobe(message.rank, MPI_ANY_TAG, comm_, &found, &unexpected), "MPI_Iprobe");
  if (found == 0) return false;
  if (!cancel(part.request, status)) {
    accept(executor, part, status);
    return true;
  }
  for (Part& later : receive_parts_) {
    if (later.message == &message && later.request != MPI_REQUEST_NULL)
      cancel(later.request, status);
  }
  discard_all_parts(comm_, message.rank, warning);
  message.header = {.signature = ~message.header.signature,
                    .failed = unexpected.MPI_TAG == failed_tag};
  missing_bytes_ = 0;
  return true;
}

void MpiBackend::accept(const Executor& executor, const Part& part, const MPI_Status& status) {
  missing_bytes_ += part.bytes - length_of(status);
  on_arrival(executor, part);
  if (!part.last) return;
  MessageHeader& header = part.message->header;
  if (missing_bytes_ > padding()) {
    header.signature = ~header.signature;
  } else {
    header.layout = static_cast<int>(missing_bytes_ / layout_step);
  }
  missing_bytes_ = 0;
}

bool MpiBackend::is_over() {
  const auto is_done = [](Part& part) {
    int done = 0;
    return MPI_Test(&part.request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done != 0;
  };
  return std::ranges::all_of(send_parts_, is_done) && std::ranges::all_of(receive_parts_, is_done);
}

}  // namespace haloark::detail
