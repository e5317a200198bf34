#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/plan/detail/comm_pattern.hpp"

namespace haloark::detail {

/// One ghost row, as either of the two ranks sees it.
struct RowLink {
  std::int64_t peer = 0;
  std::int64_t owned_row = 0;  // on the owner
  std::int64_t ghost_row = 0;  // on the rank that wants it
  std::int64_t layer = 0;
};

/// The pattern that fills ghost rows, which are in the block `ghost_block`, from those of block 0.
/// A link from a rank to itself is in both lists.
CommPattern row_pattern(int rank, std::vector<RowLink> as_owner, std::vector<RowLink> as_reader,
                        int ghost_block);

/// A row, here or on another rank, that holds one of this rank's shared nodes.
struct RowHolder {
  std::int64_t node = 0;  // this rank's first row that holds it
  std::int64_t rank = 0;
  std::int64_t row = 0;

  friend auto operator<=>(const RowHolder&, const RowHolder&) = default;
};

/// The pattern that combines all the holders of each node. They are sorted, and include the rank's
/// own.
CommPattern row_sync_pattern(int rank, std::span<const RowHolder> holders);

/// The pattern that gives them all the value of the first.
CommPattern row_owner_pattern(int rank, std::span<const RowHolder> holders);

}  // namespace haloark::detail
