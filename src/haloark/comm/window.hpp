#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "haloark/comm/communicator.hpp"

namespace haloark::detail {

/// Memory that two ranks on one node share. One packs a message into it and the other unpacks from
/// it, so MPI carries only a notice and copies nothing.
///
/// Each rank writes to two slots in turn. That needs no lock if the two swap messages every time:
/// the peer's last message proves that it has finished with the slot written before that one.
class Window {
 public:
  /// Only addresses are set aside. A page takes memory when it is first written.
  static constexpr std::size_t slot_bytes = 64U << 20U;
  static constexpr std::size_t bytes = 4 * slot_bytes;

  /// What MPI carries in a message's place.
  struct Notice {
    std::uint64_t slot = 0;
    std::uint64_t bytes = 0;
  };

  Window(std::byte* mapping, bool lower_rank) : mapping_(mapping), lower_rank_(lower_rank) {}

  /// Takes the next slot for a message of that length, and writes its notice.
  std::byte* claim(std::size_t length, Notice& notice);
  /// The message that the peer's notice is of, or null unless it has that length.
  std::byte* find(std::size_t length, const Notice& notice) const;

  /// Instead, for users who know by other means that the peer has finished with the last message:
  /// both of a rank's slots as one.
  std::byte* outbox() const { return slot(lower_rank_, 0); }
  void empty_outbox() const;
  std::byte* inbox() const { return slot(!lower_rank_, 0); }

 private:
  struct Unmap {
    void operator()(std::byte* mapping) const;
  };

  std::byte* slot(bool of_lower_rank, std::uint64_t number) const {
    return mapping_.get() + (number + (of_lower_rank ? 0 : 2)) * slot_bytes;
  }

  std::unique_ptr<std::byte, Unmap> mapping_;
  bool lower_rank_;
  std::uint64_t messages_ = 0;
};

/// For TransportChoice::reason.
std::string windows_text(const std::map<int, Window>& windows, std::size_t peers);

/// Opens a window, by rank, to each peer that is on this node, if both are `willing` and the system
/// allows it. Each of the peers must make this call too, and list this rank.
std::map<int, Window> open_windows(const Communicator& comm, std::span<const int> peers,
                                   bool willing);

}  // namespace haloark::detail
