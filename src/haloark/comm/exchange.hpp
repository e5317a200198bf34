#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
#include <vector>

#include "haloark/comm/patience.hpp"
#include "haloark/comm/transport.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/buffer.hpp"

namespace haloark::detail {

/// The bytes of a buffer that go to, or come from, one rank.
struct Slice {
  int rank = 0;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  std::size_t unused = 0;  // a send may leave out this many at the end
};

/// Slices of one device buffer, by rising offset.
struct Traffic {
  std::byte* data = nullptr;
  std::span<const Slice> slices;

  std::size_t end() const {
    return slices.empty() ? 0 : slices.back().offset + slices.back().bytes;
  }
};

struct Envelope {
  /// A stamp is at most this, so that its tag is one that every MPI has.
  static constexpr int max_stamp = 16383;

  MPI_Comm comm = MPI_COMM_NULL;
  int tag = 0;
  /// If a peer sends under another stamp, its message is thrown away and reported. That checks the
  /// peers' arguments at no cost, but needs a communicator of its own. Receiving under any tag
  /// would be simpler, but Open MPI 4 writes past the end of a buffer that proves too short.
  bool stamped = false;
};

/// Carries slices of device buffers between ranks: split into parts, and staged if need be.
class Exchange {
 public:
  struct Arrival {
    int stamp = 0;
    std::size_t bytes = 0;
  };

  /// Makes room in the staging buffers ahead of `start`, which would otherwise do so.
  void reserve(const Device& device, const Carrier& carrier, std::size_t send_bytes,
               std::size_t receive_bytes);

  /// Fences, and then posts the receives and sends. That one fence both completes the kernel that
  /// packed and retires the last one that read the receive buffer.
  void start(const Device& device, const Carrier& carrier, const Envelope& envelope,
             const Traffic& sends, const Traffic& receives);

  /// True once all is sent, and all that was received is visible to kernels queued from now on.
  bool advance(const Device& device, Wait wait);

  /// For an exchange that nobody waits for: true once MPI has let go of its buffers.
  bool is_over();

  /// One for each slice that was received.
  std::span<const Arrival> arrivals() const { return arrivals_; }

  /// Takes part in a stamped exchange with nothing to offer: sends each of `to` an empty message,
  /// and throws away one message from each of `from`.
  void decline(const Carrier& carrier, const Envelope& envelope, std::span<const int> to,
               std::span<const int> from, std::string_view cause);

 private:
  struct Part {
    MPI_Request request = MPI_REQUEST_NULL;
    std::size_t slice = 0;
    int rank = 0;
    std::size_t offset = 0;
    std::size_t bytes = 0;
    bool last = true;  // of its slice
  };

  enum class Outcome : std::uint8_t { pending, arrived, replaced };

  static void split(std::span<const Slice> slices, std::size_t part_bytes,
                    std::vector<Part>& parts);
  int tag_of(const Part& part) const;
  std::size_t stage_sends(const Device& device, const std::byte* data, std::size_t first);
  bool advance_sends(Wait wait, std::size_t end);
  void post_receives();
  void post_sends(const std::byte* data, std::size_t first, std::size_t end);
  Outcome test(Part& part, MPI_Status& status, bool look_for_stranger);
  void accept(const Device& device, const Part& part, std::size_t length);

  Envelope envelope_;
  Patience patience_{0};
  bool staged_ = false;
  std::byte* receive_data_ = nullptr;
  Buffer send_stage_;
  Buffer receive_stage_;
  std::vector<Part> sends_;
  std::vector<Part> receives_;
  std::size_t sent_ = 0;  // parts that are done
  std::size_t received_ = 0;
  std::size_t uploaded_bytes_ = 0;
  std::vector<Arrival> arrivals_;
};

/// Throws if MPI or Kokkos has been finalized.
void check_running(const Device& device);

/// Receives one MPI message into nowhere, and returns its tag.
int discard_message(MPI_Comm comm, int source, int tag);

}  // namespace haloark::detail
