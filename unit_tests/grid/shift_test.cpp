// A moving window. HaloProperty.Shift has the drawn cases.
#include <algorithm>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;

/// Each rank owns three cells of a line with walls, and each cell holds its number plus 1.
class Window : public testing::Test {
 protected:
  std::vector<int> after(std::int64_t advance) const {
    std::vector<int> values;
    for (const auto& index : indices_in(halo.ghosted())) {
      const std::int64_t cell = index[0];
      const bool is_inside = cell >= 0 && cell < 3 * ranks();
      const std::int64_t value = cell + advance < 3 * ranks() ? cell + advance + 1 : 0;
      values.push_back(static_cast<int>(is_inside ? value : sentinel));
    }
    return values;
  }

  const haloark::Decomposition<1> grid =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {3 * ranks()}, haloark::bounded);
  haloark::Halo<1> halo{exec(), grid, 1};
  Array<int> u = array_of("u", after(0));
};

TEST_F(Window, AdvancesAgainAndAgainWithoutAllocating) {
  for (std::int64_t step = 1; step <= 5; ++step) {
    std::vector<haloark::EmptyBox<1>> empty;
    const Costs costs = platform().measure([&] { empty = halo.shift(0, -1, u); });
    EXPECT_EQ(u.values(), after(step));
    EXPECT_EQ(step > 1 ? costs.allocations : 0, 0);
    ASSERT_EQ(empty.size(), is_last_rank() ? 1 : 0);
    if (empty.empty()) continue;
    EXPECT_EQ(empty[0].cells, (haloark::Box<1>{{3 * ranks() - 1}, {3 * ranks()}}));
    EXPECT_EQ(empty[0].points.at(0), (haloark::Box<1>{{3}, {4}}));
  }
}

TEST_F(Window, GivesTheNodesThatCameIn) {
  for (const std::int64_t cells : {-1, 1}) {
    const auto nodes = array_of("nodes", std::vector(6, 7));
    const haloark::Field field(nodes, {.centring = haloark::Centring::node()});
    for (const haloark::EmptyBox<1>& empty : halo.shift(0, cells, u, field)) {
      const std::vector<int> values = nodes.values();
      const std::int64_t zero = std::ranges::find(values, 0) - values.begin();
      EXPECT_EQ(empty.points.at(1), (haloark::Box<1>{{zero}, {zero + 1}}));
    }
  }
}

TEST_F(Window, CanLeaveEverythingBehind) {
  EXPECT_EQ(halo.shift(0, INT64_MIN, u).size(), 1);
  EXPECT_EQ(u.values(), after(3 * ranks()));
}

TEST_F(Window, RefusesOnEveryRankWithNothingMoved) {
  EXPECT_REFUSED(halo.shift(1, 1, u), "axis");

  const Array<int> too_short("short", {2});
  fence();
  EXPECT_REFUSED(halo.shift(0, 1, is_last_rank() ? too_short : u), "\"short\"");
  EXPECT_TRUE(platform().is_idle()) << "the pack may still read the field";
  if (ranks() > 1) {
    EXPECT_REFUSED(halo.shift(0, rank(), u), "disagree");
  }
  EXPECT_EQ(u.values(), after(0));
}

}  // namespace
