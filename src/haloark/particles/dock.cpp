#include "haloark/particles/dock.hpp"

#include <algorithm>

namespace haloark::detail {

void Dock::lay_out(const Device& device, std::span<const PeerCount> peers, std::size_t parcel_bytes,
                   const std::map<int, Window>& windows, bool outgoing) {
  const auto shared_place = [&](const PeerCount& peer) -> std::byte* {
    const auto window = windows.find(peer.rank);
    if (window == windows.end() || peer.count * parcel_bytes > 2 * Window::slot_bytes)
      return nullptr;
    return outgoing ? window->second.outbox() : window->second.inbox();
  };
  slices_.clear();
  std::size_t end = 0;
  std::size_t shared_bytes = 0;
  for (const PeerCount& peer : peers) {
    const bool shared = shared_place(peer) != nullptr;
    if (shared) {
      shared_bytes += peer.count * parcel_bytes;
      longest_[peer.rank] = std::max(longest_[peer.rank], peer.count * parcel_bytes);
    }
    slices_.push_back({peer.rank, end, shared ? 1 : peer.count * parcel_bytes});
    end = shared ? round_up(end + 1, 16) : end + slices_.back().bytes;
  }
  most_shared_ = std::max(most_shared_, shared_bytes);
  buffer_.make_room(device, device.memory(), end, end / 2);

  // Without windows there is one stretch, and so one piece an attribute for any number of peers.
  stretches_.clear();
  std::int64_t first = 0;
  bool continues = false;
  for (std::size_t i = 0; i < peers.size(); first += peers[i++].count) {
    std::byte* const shared = shared_place(peers[i]);
    if (shared != nullptr || !continues) {
      stretches_.push_back(
          {shared != nullptr ? shared : buffer_.data() + slices_[i].offset, first, 0});
    }
    stretches_.back().count += peers[i].count;
    continues = shared == nullptr;
  }
}

void Dock::trim_windows(const std::map<int, Window>& windows) {
  std::size_t written = 0;
  for (const auto& [rank, bytes] : longest_) written += bytes;
  if (written <= 2 * most_shared_) return;
  for (auto& [rank, bytes] : longest_) {
    windows.at(rank).empty_outbox();
    bytes = 0;
  }
}

}  // namespace haloark::detail
