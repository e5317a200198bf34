#include "haloark/comm/exchange.hpp"

#include <algorithm>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

// A stamped tag also says whether more parts follow, so that a message which nobody expected can
// be thrown away whole.
int stamped_tag(int stamp, bool last) { return 2 * stamp + (last ? 0 : 1); }
int stamp_of(int tag) { return tag / 2; }
bool is_last(int tag) { return tag % 2 == 0; }

void discard_stamped(MPI_Comm comm, int source, Patience& patience) {
  for (bool done = false; !done; patience.waiting_for(source)) {
    int arrived = 0;
    check_mpi(MPI_Iprobe(source, MPI_ANY_TAG, comm, &arrived, MPI_STATUS_IGNORE), "MPI_Iprobe");
    done = arrived != 0 && is_last(discard_message(comm, source, MPI_ANY_TAG));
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
  reserve(device, carrier, sends.end(), receives.end());
  envelope_ = envelope;
  patience_ = Patience(carrier.warn_after_seconds);
  staged_ = carrier.staged();
  receive_data_ = receives.data;
  split(sends.slices, carrier.part_bytes, sends_);
  split(receives.slices, carrier.part_bytes, receives_);
  sent_ = 0;
  received_ = 0;
  uploaded_bytes_ = 0;
  arrivals_.assign(receives.slices.size(), {.stamp = envelope.tag});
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
    MPI_Status status;
    Outcome outcome = Outcome::pending;
    for (unsigned turn = 1; outcome == Outcome::pending; ++turn) {
      outcome = test(part, status, envelope_.stamped && (wait == Wait::no || turn % 64 == 0));
      if (outcome != Outcome::pending) break;
      patience_.waiting_for(part.rank);
      if (wait == Wait::no) return false;
    }
    if (outcome == Outcome::arrived) accept(device, part, length_of(status));
  }
  return advance_sends(wait, sends_.size());
}

bool Exchange::is_over() {
  const auto is_done = [](Part& part) {
    int done = 0;
    return MPI_Test(&part.request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done != 0;
  };
  return std::ranges::all_of(sends_, is_done) && std::ranges::all_of(receives_, is_done);
}

// Messages from one rank keep their order. So if another is there while this receive is unmatched,
// the peer has sent something else in its place.
Exchange::Outcome Exchange::test(Part& part, MPI_Status& status, bool look_for_stranger) {
  if (is_complete(part.request, status)) return Outcome::arrived;
  if (!look_for_stranger) return Outcome::pending;
  int found = 0;
  MPI_Status stranger;
  check_mpi(MPI_Iprobe(part.rank, MPI_ANY_TAG, envelope_.comm, &found, &stranger), "MPI_Iprobe");
  if (found == 0) return Outcome::pending;
  if (!cancel(part.request, status)) return Outcome::arrived;

  for (Part& later : receives_) {
    if (later.slice == part.slice && later.request != MPI_REQUEST_NULL)
      cancel(later.request, status);
  }
  discard_stamped(envelope_.comm, part.rank, patience_);
  arrivals_[part.slice] = {.stamp = stamp_of(stranger.MPI_TAG)};
  return Outcome::replaced;
}

bool Exchange::advance_sends(Wait wait, std::size_t end) {
  for (MPI_Status status; sent_ < end; ++sent_) {
    while (!is_complete(sends_[sent_].request, status)) {
      patience_.waiting_for(sends_[sent_].rank);
      if (wait == Wait::no) return false;
    }
  }
  return true;
}

void Exchange::decline(const Carrier& carrier, const Envelope& envelope, std::span<const int> to,
                       std::span<const int> from, std::string_view cause) {
  patience_ = Patience(carrier.warn_after_seconds, cause);
  envelope_ = envelope;
  sends_.clear();
  for (const int rank : to) sends_.push_back({.rank = rank});
  sent_ = 0;
  post_sends(nullptr, 0, sends_.size());
  for (const int rank : from) discard_stamped(envelope.comm, rank, patience_);
  advance_sends(Wait::yes, sends_.size());
}

void Exchange::split(std::span<const Slice> slices, std::size_t part_bytes,
                     std::vector<Part>& parts) {
  parts.clear();
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const Slice& slice = slices[i];
    const std::size_t used = slice.bytes - slice.unused;
    for (std::size_t done = 0; done < slice.bytes; done += part_bytes) {
      parts.push_back({.slice = i,
                       .rank = slice.rank,
                       .offset = slice.offset + std::min(done, used),
                       .bytes = std::min(used - std::min(done, used), part_bytes),
                       .last = slice.bytes - done <= part_bytes});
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

int Exchange::tag_of(const Part& part) const {
  return envelope_.stamped ? stamped_tag(envelope_.tag, part.last) : envelope_.tag;
}

void Exchange::post_receives() {
  std::byte* const data = staged_ ? receive_stage_.data() : receive_data_;
  for (Part& part : receives_) {
    check_mpi(MPI_Irecv(data + part.offset, static_cast<int>(part.bytes), MPI_BYTE, part.rank,
                        tag_of(part), envelope_.comm, &part.request),
              "MPI_Irecv");
  }
}

void Exchange::post_sends(const std::byte* data, std::size_t first, std::size_t end) {
  for (Part& part : std::span(sends_).subspan(first, end - first)) {
    check_mpi(MPI_Isend(data + part.offset, static_cast<int>(part.bytes), MPI_BYTE, part.rank,
                        tag_of(part), envelope_.comm, &part.request),
              "MPI_Isend");
  }
}

void Exchange::accept(const Device& device, const Part& part, std::size_t length) {
  arrivals_[part.slice].bytes += length;
  if (!staged_) return;

  // Small parts from many peers share one copy.
  const std::size_t end = part.offset + part.bytes;
  if (end - uploaded_bytes_ >= staged_part_bytes || &part == &receives_.back()) {
    device.upload(receive_data_ + uploaded_bytes_, receive_stage_.data() + uploaded_bytes_,
                  end - uploaded_bytes_);
    uploaded_bytes_ = end;
  }
}

}  // namespace haloark::detail
