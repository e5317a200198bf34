#pragma once

#include <cstdint>
#include <vector>

#include "haloark/plan/detail/comm_pattern.hpp"

namespace haloark::detail {

/// One ghost row, as either of the two ranks sees it.
struct RowLink {
  std::int64_t peer = 0;
  std::int64_t owned_row = 0;  // on the owner
  std::int64_t ghost_row = 0;  // on the rank that wants it
};

/// The pattern that fills ghost rows. A link from a rank to itself is in both lists.
CommPattern row_pattern(int rank, std::vector<RowLink> as_owner, std::vector<RowLink> as_reader);

}  // namespace haloark::detail
