#include "haloark/comm/exchange.hpp"

#include <algorithm>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

// A stamped tag also says whether more parts follow, so that ranks which disagree about a length
// still consume exactly each other's messages.
int stamped_tag(int stamp, bool last) { return 2 * stamp + (last ? 0 : 1); }
int stamp_of(int tag) { return tag / 2; }
bool is_last(int tag) { return tag % 2 == 0; }

void discard_stamped(MPI_Comm comm, int source) {
  while (!is_last(discard_message(comm, source, MPI_ANY_TAG))) {
  }
}

struct Completion {
  bool done = true;
  bool truncated = false;
  MPI_Status status{};
};

Completion complete(MPI_Request& request, Wait wait) {
  Completion result;
  int done = 1;
  const int code = wait == Wait::yes ? MPI_Wait(&request, &result.status)
                                     : MPI_Test(&request, &done, &result.status);
  if (code != MPI_SUCCESS) {
    int kind = 0;
    MPI_Error_class(code, &kind);
    if (kind != MPI_ERR_TRUNCATE) check_mpi(code, "a message");
    result.truncated = true;
  }
  result.done = done != 0 || result.truncated;
  return result;
}

std::size_t length_of(const MPI_Status& status) {
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  return count;
}

}  // namespace

void check_running(const Device& device) {
  if (!device.runtime_alive()) fail("Kokkos has been finalized");
  if (!mpi_running()) fail("MPI has been finalized");
}

int discard_message(MPI_Comm comm, int source, int tag) {
  MPI_Status status;
  check_mpi(MPI_Probe(source, tag, comm, &status), "MPI_Probe");
  std::vector<std::byte> nowhere(length_of(status));
  check_mpi(MPI_Recv(nowhere.data(), static_cast<int>(nowhere.size()), MPI_BYTE, source,
                     status.MPI_TAG, comm, MPI_STATUS_IGNORE),
            "MPI_Recv");
  return status.MPI_TAG;
}

void Exchange::reserve(const Device& device, const Carrier& carrier, std::size_t send_bytes,
                       std::size_t receive_bytes) {
  if (!carrier.staged()) return;
  send_stage_.make_room(device, device.staging_memory(), send_bytes);
  receive_stage_.make_room(device, device.staging_memory(), receive_bytes);
}

void Exchange::start(const Device& device, const Carrier& carrier, const Envelope& envelope,
                     const Traffic& sends, const Traffic& receives) {
  if (out_of_step_) fail("an earlier error left this object out of step with its peers");
  reserve(device, carrier, sends.end(), receives.end());
  envelope_ = envelope;
  staged_ = carrier.staged();
  receive_data_ = receives.data;
  split(sends.slices, carrier.part_bytes, sends_);
  split(receives.slices, carrier.part_bytes, receives_);
  sent_ = 0;
  received_ = 0;
  uploaded_bytes_ = 0;
  arrivals_.assign(receives.slices.size(), {});
  if (sends_.empty() && receives_.empty()) return;

  // Staged parts leave batch by batch, each travelling while the next is copied.
  std::size_t ready = staged_ ? stage_sends(device, sends.data, 0) : sends_.size();
  device.fence();
  post_receives();
  for (std::size_t posted = 0; posted < sends_.size();) {
    const std::size_t queued = stage_sends(device, sends.data, ready);
    post_sends(staged_ ? send_stage_.data() : sends.data, posted, ready);
    if (queued > ready) {
      advance_sends(Wait::no, ready);
      device.fence();
    }
    posted = ready;
    ready = queued;
  }
}

bool Exchange::advance(const Device& device, Wait wait) {
  for (; received_ < receives_.size(); ++received_) {
    Part& part = receives_[received_];
    if (part.request == MPI_REQUEST_NULL) continue;
    const Completion completion = complete(part.request, wait);
    if (!completion.done) return false;
    accept(device, part, completion.status, completion.truncated);
  }
  return advance_sends(wait, sends_.size());
}

bool Exchange::advance_sends(Wait wait, std::size_t end) {
  for (; sent_ < end; ++sent_) {
    if (!complete(sends_[sent_].request, wait).done) return false;
  }
  return true;
}

void Exchange::decline(const Envelope& envelope, std::span<const int> to,
                       std::span<const int> from) {
  envelope_ = envelope;
  sends_.clear();
  for (const int rank : to) sends_.push_back({.rank = rank});
  sent_ = 0;
  post_sends(nullptr, 0, sends_.size());
  for (const int rank : from) discard_stamped(envelope.comm, rank);
  advance_sends(Wait::yes, sends_.size());
}

void Exchange::split(std::span<const Slice> slices, std::size_t part_bytes,
                     std::vector<Part>& parts) const {
  parts.clear();
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const Slice& slice = slices[i];
    // An empty stamped slice is sent too: its peer may disagree, and must not be left waiting.
    const std::size_t end = envelope_.stamped ? std::max<std::size_t>(slice.bytes, 1) : slice.bytes;
    for (std::size_t done = 0; done < end; done += part_bytes) {
      const std::size_t left = slice.bytes - done;
      parts.push_back({.slice = i,
                       .rank = slice.rank,
                       .offset = slice.offset + done,
                       .bytes = std::min(left, part_bytes),
                       .last = left <= part_bytes});
    }
  }
}

/// Queues one copy of the next batch of parts, and returns the end of that batch.
std::size_t Exchange::stage_sends(const Device& device, const std::byte* data, std::size_t first) {
  if (first == sends_.size()) return first;
  const std::size_t offset = sends_[first].offset;
  std::size_t end = first;
  std::size_t bytes = 0;
  for (; end < sends_.size() && bytes < staged_part_bytes; ++end) {
    bytes = sends_[end].offset + sends_[end].bytes - offset;
  }
  device.download(send_stage_.data() + offset, data + offset, bytes);
  return end;
}

void Exchange::post_receives() {
  std::byte* const data = staged_ ? receive_stage_.data() : receive_data_;
  const int tag = envelope_.stamped ? MPI_ANY_TAG : envelope_.tag;
  for (Part& part : receives_) {
    check_mpi(MPI_Irecv(data + part.offset, static_cast<int>(part.bytes), MPI_BYTE, part.rank, tag,
                        envelope_.comm, &part.request),
              "MPI_Irecv");
  }
}

void Exchange::post_sends(const std::byte* data, std::size_t first, std::size_t end) {
  for (Part& part : std::span(sends_).subspan(first, end - first)) {
    const int tag = envelope_.stamped ? stamped_tag(envelope_.tag, part.last) : envelope_.tag;
    check_mpi(MPI_Isend(data + part.offset, static_cast<int>(part.bytes), MPI_BYTE, part.rank, tag,
                        envelope_.comm, &part.request),
              "MPI_Isend");
  }
}

void Exchange::accept(const Device& device, const Part& part, const MPI_Status& status,
                      bool truncated) {
  Arrival& arrival = arrivals_[part.slice];
  if (truncated || length_of(status) != part.bytes) arrival.whole = false;
  if (envelope_.stamped) {
    arrival.stamp = stamp_of(status.MPI_TAG);
    if (is_last(status.MPI_TAG) != part.last) {
      arrival.whole = false;
      part.last ? discard_stamped(envelope_.comm, part.rank) : cancel_rest_of(part.slice);
    }
  }
  if (!staged_) return;

  // Small parts from many peers share one copy.
  const std::size_t end = part.offset + part.bytes;
  if (end - uploaded_bytes_ >= staged_part_bytes || &part == &receives_.back()) {
    device.upload(receive_data_ + uploaded_bytes_, receive_stage_.data() + uploaded_bytes_,
                  end - uploaded_bytes_);
    uploaded_bytes_ = end;
  }
}

void Exchange::cancel_rest_of(std::size_t slice) {
  for (Part& part : receives_) {
    if (part.slice != slice || part.request == MPI_REQUEST_NULL) continue;
    MPI_Cancel(&part.request);
    const Completion completion = complete(part.request, Wait::yes);
    int cancelled = 0;
    MPI_Test_cancelled(&completion.status, &cancelled);
    out_of_step_ |= cancelled == 0;  // it has swallowed a message of the peer's next exchange
  }
}

}  // namespace haloark::detail
