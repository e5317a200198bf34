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

    std::vector<std::uint32_t> fillers(leavers.size());
    const haloark::detail::Backfill backfill{count, leavers.data(), std::ssize(leavers), arrivals,
                                             fillers.data()};
    // A host lists many at once, and a device one at a time.
    for (std::int64_t k = 0, step = draw(1, 20); k < backfill.open_holes(); k += step)
      backfill.list_fillers(k, std::min(k + step, backfill.open_holes()));

    auto ids = counting<std::uint32_t>(count + arrivals);
    for (std::int64_t i = 0; i < arrivals; ++i)
      ids.at(i < backfill.leavers ? leavers[i] : count + i - backfill.leavers) = 100 + i;
    fillers.resize(backfill.open_holes());
    for (std::int64_t i = 0; i < backfill.open_holes(); ++i)
      ids.at(leavers[arrivals + i]) = fillers[i];
    ids.resize(backfill.new_count());
    std::ranges::sort(ids);
    return ids == expected &&
           std::ranges::all_of(fillers, [&](auto i) { return i >= backfill.new_count(); });
  });
}

}  // namespace
