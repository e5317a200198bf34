#pragma once

#include <cstdint>
#include <span>

#include "haloark/device/piece.hpp"

namespace haloark::detail {

/// Moves one of `shares` disjoint shares of every piece, row by row. Row lists are trusted.
void move_on_host(std::span<const Piece> pieces, int share, int shares);

/// How many of a host's threads are worth waking for these pieces.
int worthwhile_shares(std::span<const Piece> pieces);

struct HostTransfer {
  std::span<const Piece> pieces;
  int shares;

  void operator()(std::int64_t share) const {
    move_on_host(pieces, static_cast<int>(share), shares);
  }
};

}  // namespace haloark::detail
