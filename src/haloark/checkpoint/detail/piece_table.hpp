#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "haloark/checkpoint/detail/format.hpp"
#include "haloark/core/detail/box_tree.hpp"

namespace haloark::detail {

/// Some pieces that have been checked, to be found by their boxes.
class PieceTable {
 public:
  PieceTable() = default;
  explicit PieceTable(std::vector<StoredPiece> pieces) : pieces_(std::move(pieces)) {
    std::ranges::sort(pieces_, {}, [](const StoredPiece& piece) {
      return std::pair(piece.record, piece.offset);
    });
  }

  std::span<const StoredPiece> all() const { return pieces_; }
  std::span<const StoredPiece> of(std::size_t record) const {
    return std::ranges::equal_range(pieces_, record, {}, &StoredPiece::record);
  }

  /// Those that meet any of the boxes, by rising offset.
  std::vector<const StoredPiece*> meeting(std::size_t record, std::span<const Box3> boxes) const {
    const std::span<const StoredPiece> own = of(record);
    const auto box_of = [&](std::size_t i) { return own[i].box; };
    const BoxTree<3>& tree = trees_.try_emplace(record, own.size(), box_of).first->second;
    std::vector<const StoredPiece*> found;
    for (const Box3& box : boxes)
      tree.for_each_meeting(box, [&](std::size_t i) { found.push_back(&own[i]); });
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
  }

 private:
  std::vector<StoredPiece> pieces_;
  mutable std::map<std::size_t, BoxTree<3>> trees_;  // by record
};

}  // namespace haloark::detail
