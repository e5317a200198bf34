#include "haloark/grid/pass.hpp"

#include <algorithm>

namespace haloark::detail {

void Pass::plan(const Device& device, std::vector<Move> moves, std::span<std::byte* const> messages,
                bool packs) {
  // In the order of the fields' memory. The terms of a sum share their address, and stay in order.
  std::ranges::stable_sort(moves, {}, [packs](const Move& move) -> const std::byte* {
    return packs ? move.piece.from : move.piece.to;
  });
  const auto is_alone = [&](std::size_t i) {
    return i < moves.size() && moves[i].piece.earlier_terms == 0 &&
           (i + 1 == moves.size() || moves[i + 1].piece.earlier_terms == 0);
  };
  transfer_.clear();
  message_of_.clear();
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Move& move = moves[i];
    const bool may_pair =
        device.is_host() && is_alone(i) && is_alone(i + 1) && moves[i + 1].message == move.message;
    const auto both = may_pair ? interleaved(move.piece, moves[i + 1].piece) : std::nullopt;
    transfer_.add(both.value_or(move.piece));
    message_of_.push_back(move.message);
    if (both) ++i;
  }
  transfer_.prepare(device);
  messages_.assign(messages.begin(), messages.end());
  packs_ = packs;
  planned_ = true;
}

void Pass::run(const Device& device, Label label, std::span<std::byte* const> messages) {
  if (!std::ranges::equal(messages, messages_)) follow(messages);
  transfer_.run(device, label);
}

void Pass::follow(std::span<std::byte* const> messages) {
  for (std::size_t i = 0; Piece & piece : transfer_.edit()) {
    const int message = message_of_[i++];
    if (message == no_message) continue;
    if (packs_) {
      piece.to = messages[message] + (piece.to - messages_[message]);
    } else {
      piece.from = messages[message] + (piece.from - messages_[message]);
    }
  }
  std::ranges::copy(messages, messages_.begin());
}

}  // namespace haloark::detail
