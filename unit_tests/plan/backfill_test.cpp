#include "haloark/plan/detail/backfill.hpp"

#include <algorithm>

#include "support/checks.hpp"
#include "support/property.hpp"

namespace {

using namespace support;

TEST(Backfill, LeavesNoHoleAndMovesOnlyWhatItMust) {
  check_property(1000, [] {
    const std::int64_t count = draw(0, 20);
    const std::int64_t arrivals = draw(0, 12);
    std::vector<std::uint32_t> leavers;
    std::vector<std::uint32_t> expected;
    for (std::int64_t i = 0; i < count; ++i) (draw_flag() ? leavers : expected).push_back(i);
    for (std::int64_t i = 0; i < arrivals; ++i) expected.push_back(100 + i);

    const haloark::detail::Backfill backfill(count, leavers, arrivals);
    std::vector<std::uint32_t> slots(arrivals);
    std::vector<std::uint32_t> to(backfill.moves);
    std::vector<std::uint32_t> from(backfill.moves);
    backfill.place_arrivals(slots.data());
    backfill.place_fillers(to.data(), from.data());

    auto ids = counting<std::uint32_t>(count + arrivals);
    for (std::int64_t i = 0; i < arrivals; ++i) ids.at(slots[i]) = 100 + i;
    for (std::int64_t i = 0; i < backfill.moves; ++i) ids.at(to[i]) = from[i];
    ids.resize(backfill.new_count);
    std::ranges::sort(ids);
    return ids == expected &&
           std::ranges::all_of(from, [&](auto i) { return i >= backfill.new_count; });
  });
}

}  // namespace
