#pragma once

#include <cstdint>
#include <span>

namespace haloark::detail {

/// Where particles go on one rank when some leave and others arrive, so that the rest stay put.
/// Arrivals take the leavers' places in order and then extend the array; if there are too few, the
/// last particles that stay fill the remaining holes.
struct Backfill {
  /// `leavers` holds their indices, rising.
  Backfill(std::int64_t count, std::span<const std::uint32_t> leavers, std::int64_t arriving);

  /// Writes the index that each arrival takes.
  void place_arrivals(std::uint32_t* slots) const;
  /// Writes `moves` pairs of indices: particle `from[k]` moves to `to[k]`.
  void place_fillers(std::uint32_t* to, std::uint32_t* from) const;

  std::int64_t old_count;
  std::span<const std::uint32_t> holes;
  std::int64_t arrivals;
  std::int64_t new_count;
  std::int64_t moves = 0;
};

}  // namespace haloark::detail
