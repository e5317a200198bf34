#include "haloark/comm/mailroom.hpp"

#include <algorithm>
#include <atomic>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

constexpr int declined_stamp = 0;

// The hint travels as padding at a message's end, whose length the host learns even when it cannot
// read the bytes.
constexpr std::size_t hint_step = 16;
constexpr std::size_t hint_room = Mailroom::max_hint * hint_step;

}  // namespace

Mailroom::Mailroom(const Device& device, MPI_Comm parent, std::span<const int> mutual_peers,
                   const TransportOptions& options)
    : comm_(parent, Met::yes),
      carrier_(agree_on_carrier(comm_, device.memory(), options)),
      windows_(open_windows(comm_, mutual_peers, device.is_host() && carrier_.may_bypass_mpi)) {
  carrier_.choice.reason += windows_text(windows_, mutual_peers.size());
}

// Both ranks of a pair know both lengths, so they choose the window together.
void Mailroom::lay_out(const Device& device, Tray& tray, std::span<const Letter> letters,
                       std::span<const Letter> replies) {
  tray.letters = letters;
  tray.slices.clear();
  tray.windows.clear();
  std::size_t offset = 0;
  for (const Letter& letter : letters) {
    const auto window = windows_.find(letter.rank);
    const auto reply = std::ranges::lower_bound(replies, letter.rank, {}, &Letter::rank);
    const bool shared = window != windows_.end() && reply != replies.end() &&
                        reply->rank == letter.rank &&
                        std::max(letter.bytes, reply->bytes) <= Window::slot_bytes;
    tray.windows.push_back(shared ? &window->second : nullptr);
    tray.slices.push_back(
        {letter.rank, offset, (shared ? sizeof(Window::Notice) : letter.bytes) + hint_room});
    offset = round_up(offset + tray.slices.back().bytes, 16);
  }
  tray.buffer.make_room(device, device.memory(), offset);
}

std::span<std::byte* const> Mailroom::prepare(const Device& device, std::span<const Letter> sends,
                                              std::span<const Letter> receives) {
  lay_out(device, out_, sends, receives);
  lay_out(device, in_, receives, sends);
  exchange_.reserve(device, carrier_, out_.traffic().end(), in_.traffic().end());
  departures_.resize(sends.size());
  arrivals_.resize(receives.size());
  for (std::size_t i = 0; i < sends.size(); ++i) {
    Window* const window = out_.windows[i];
    departures_[i] =
        window != nullptr ? window->claim(sends[i].bytes, out_.notice(i)) : out_.place(i);
  }
  return departures_;
}

void Mailroom::start(const Device& device, std::uint64_t signature, int hint) {
  // The count keeps a peer's next exchange from passing for one that it got wrong.
  stamp_ = 1 + static_cast<int>((signature / 2 + exchanges_++) % Envelope::max_stamp);
  for (Slice& slice : out_.slices) slice.unused = hint * hint_step;
  std::atomic_thread_fence(std::memory_order_release);  // a window's bytes, before their notice
  exchange_.start(device, carrier_, {comm_.handle(), stamp_, true}, out_.traffic(), in_.traffic());
}

bool Mailroom::advance(const Device& device, Wait wait) {
  if (!exchange_.advance(device, wait)) return false;
  std::atomic_thread_fence(std::memory_order_acquire);
  for (std::size_t i = 0; i < arrivals_.size(); ++i) {
    const auto [stamp, bytes] = exchange_.arrivals()[i];
    const int peer = in_.letters[i].rank;
    if (stamp == declined_stamp)
      fail("the exchange failed on rank ", peer, ", whose own error gives the cause");
    const Window* const window = in_.windows[i];
    arrivals_[i] =
        window != nullptr ? window->find(in_.letters[i].bytes, in_.notice(i)) : in_.place(i);
    if (stamp != stamp_ || in_.slices[i].bytes - bytes > hint_room || arrivals_[i] == nullptr) {
      out_of_step_ = true;
      fail("ranks ", comm_.rank(), " and ", peer,
           " disagree about this exchange: both must make the same calls, with fields of the same "
           "types, centring and ghosts in the same order");
    }
  }
  return true;
}

int Mailroom::hint_of(std::size_t receive) const {
  return static_cast<int>((in_.slices[receive].bytes - exchange_.arrivals()[receive].bytes) /
                          hint_step);
}

void Mailroom::decline(std::span<const int> to, std::span<const int> from, std::string_view cause) {
  ++exchanges_;
  exchange_.decline(carrier_, {comm_.handle(), declined_stamp, true}, to, from, cause);
}

}  // namespace haloark::detail
