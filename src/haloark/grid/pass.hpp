#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "haloark/device/transfer.hpp"

namespace haloark::detail {

/// One launch between fields and messages. It is planned once, and follows the messages when their
/// addresses change.
class Pass {
 public:
  static constexpr int no_message = -1;

  struct Move {
    Piece piece;
    int message = no_message;
  };

  /// With `packs` the messages are the targets, and otherwise the sources.
  void plan(const Device& device, std::vector<Move> moves, std::span<std::byte* const> messages,
            bool packs);
  bool is_planned() const { return planned_; }

  void run(const Device& device, Label label, std::span<std::byte* const> messages = {});

 private:
  void follow(std::span<std::byte* const> messages);

  Transfer transfer_;
  std::vector<int> message_of_;  // for each piece
  std::vector<std::byte*> messages_;
  bool packs_ = false;
  bool planned_ = false;
};

}  // namespace haloark::detail
