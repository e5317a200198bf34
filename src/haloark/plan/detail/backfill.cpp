#include "haloark/plan/detail/backfill.hpp"

#include <algorithm>
#include <numeric>

namespace haloark::detail {

Backfill::Backfill(std::int64_t count, std::span<const std::uint32_t> leavers,
                   std::int64_t arriving)
    : old_count(count),
      holes(leavers),
      arrivals(arriving),
      new_count(count - std::ssize(leavers) + arriving) {
  const std::int64_t holes_kept = std::ranges::lower_bound(holes, new_count) - holes.begin();
  moves = std::max<std::int64_t>(holes_kept - arrivals, 0);
}

void Backfill::place_arrivals(std::uint32_t* slots) const {
  const std::int64_t into_holes = std::min<std::int64_t>(arrivals, std::ssize(holes));
  std::copy_n(holes.begin(), into_holes, slots);
  std::iota(slots + into_holes, slots + arrivals, static_cast<std::uint32_t>(old_count));
}

void Backfill::place_fillers(std::uint32_t* to, std::uint32_t* from) const {
  if (moves == 0) return;
  std::copy_n(holes.begin() + arrivals, moves, to);
  auto hole = holes.begin() + arrivals + moves;
  for (std::int64_t i = new_count; i < old_count; ++i) {
    if (hole != holes.end() && *hole == i) {
      ++hole;
    } else {
      *from++ = static_cast<std::uint32_t>(i);
    }
  }
}

}  // namespace haloark::detail
