#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "haloark/comm/exchange.hpp"
#include "haloark/comm/window.hpp"

namespace haloark::detail {

/// The length of one message.
struct Letter {
  int rank = 0;
  std::size_t bytes = 0;
};

/// Swaps one stamped message with each neighbour, again and again. It says where to pack each and
/// where each has arrived: in its own buffers, or in a window shared with the neighbour.
class Mailroom {
 public:
  static constexpr int max_hint = 3;

  /// Collective, among ranks that have met. `mutual_peers` are those that this rank both sends to
  /// and receives from.
  Mailroom(const Device& device, MPI_Comm parent, std::span<const int> mutual_peers,
           const TransportOptions& options);

  const TransportChoice& transport() const { return carrier_.choice; }

  /// After a disagreement nobody knows which of the messages on their way belong to which call.
  bool is_out_of_step() const { return out_of_step_; }

  /// Makes room, and gives a 16-byte aligned address for each send. Both lists are by rising rank.
  std::span<std::byte* const> prepare(const Device& device, std::span<const Letter> sends,
                                      std::span<const Letter> receives);
  /// Fences, and posts. The peers must give the same signature. The hint is theirs to read.
  void start(const Device& device, std::uint64_t signature, int hint);
  /// Throws if a peer has declined, or has given another signature.
  bool advance(const Device& device, Wait wait);

  /// Instead of `advance`; see Exchange::is_over.
  bool is_over() { return exchange_.is_over(); }

  /// Once `advance` has returned true, for each receive.
  std::span<std::byte* const> arrivals() const { return arrivals_; }
  int hint_of(std::size_t receive) const;

  /// Stands in for a whole exchange; see Exchange::decline.
  void decline(std::span<const int> to, std::span<const int> from, std::string_view cause);

 private:
  /// One direction's messages.
  struct Tray {
    std::span<const Letter> letters;
    std::vector<Slice> slices;
    std::vector<Window*> windows;  // null where MPI carries the message itself
    Buffer buffer;

    Traffic traffic() const { return {buffer.data(), slices}; }
    std::byte* place(std::size_t i) const { return buffer.data() + slices[i].offset; }
    Window::Notice& notice(std::size_t i) const {
      return *reinterpret_cast<Window::Notice*>(place(i));
    }
  };

  void lay_out(const Device& device, Tray& tray, std::span<const Letter> letters,
               std::span<const Letter> replies);

  Communicator comm_;
  Carrier carrier_;
  std::map<int, Window> windows_;
  Exchange exchange_;
  std::uint64_t exchanges_ = 0;
  int stamp_ = 0;
  bool out_of_step_ = false;
  Tray out_;
  Tray in_;
  std::vector<std::byte*> departures_;
  std::vector<std::byte*> arrivals_;
};

}  // namespace haloark::detail
