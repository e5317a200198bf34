#include "haloark/plan/detail/bins.hpp"

#include <algorithm>
#include <set>

#include "support/checks.hpp"
#include "support/drawn_grid.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using namespace haloark::detail;

TEST(Bins, JoinedBoxesHaveTheSameCellsOnce) {
  check_property(300, [] {
    const Grid grid = draw_grid(3, 8);
    std::vector<Box3> own;
    for (const Block& block : draw_blocks(grid, 2)) {
      if (block.rank == 0) own.push_back(block.box);
    }
    const std::vector<Box3> fewer = joined(own);
    bool right = fewer.size() <= own.size();
    for_each_index({{}, grid.cells}, [&](const Index3& cell) {
      const auto has_cell = [&](const Box3& box) { return box.contains(cell); };
      right &= std::ranges::count_if(fewer, has_cell) == std::ranges::count_if(own, has_cell);
    });
    return right;
  });
}

TEST(Bins, StayFewBesideOneHugeBlockAmongSmallOnes) {
  const Grid grid{3, Index3::filled(1 << 18)};
  std::vector<Box3> blocks{{{4, 0, 0}, grid.cells}};
  for (std::int64_t i = 0; i < 100; ++i) blocks.push_back({{0, 4 * i, 0}, {4, 4 * i + 4, 4}});
  const Bins bins(grid, blocks, blocks, {1, 1, 1});
  std::set<std::int64_t> keys;
  std::int64_t cells = 0;
  bins.for_each_meeting({{}, grid.cells}, [&](std::int64_t key) {
    keys.insert(key);
    cells += bins.cells_of(key).size();
  });
  EXPECT_EQ(cells, (Box3{{}, grid.cells}.size()));
  EXPECT_GT(keys.size(), 100);
  EXPECT_LT(keys.size(), 10'000);
}

}  // namespace
