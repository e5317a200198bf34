#include "haloark/grid/halo.hpp"

#include <algorithm>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using haloark::Decomposition;
using haloark::Halo;

TEST(Halo, FillsFacesEdgesAndCornersOfSeveralFields) {
  const auto grid = uneven_grid();
  Halo halo(exec(), grid, 2);
  const NumberedField<std::int16_t, 3> a(grid, halo.ghosted(), Layout::strided, 1000);
  const NumberedField<double, 3> b(grid, halo.ghosted(),
                                   rank() % 2 == 0 ? Layout::left : Layout::right);
  halo.fill(a.array, b.array);
  EXPECT_TRUE(a.is_filled());
  EXPECT_TRUE(b.is_filled());
}

TEST(Halo, AccumulatesEveryGhostOnce) {
  const auto grid = uneven_grid();
  Halo halo(exec(), grid, 1);
  std::vector<std::int64_t> held;
  for (const auto& index : indices_in(halo.ghosted())) held.push_back(cell_number(grid, index));
  const std::vector<std::int64_t> everywhere = gather_all(held);

  const auto field =
      Array<double>("ones", extents_of(halo.ghosted())).assign(std::vector(held.size(), 1.0));
  halo.accumulate(field);
  std::vector<double> expected;
  for (const auto& index : indices_in(halo.ghosted())) {
    const auto copies = std::ranges::count(everywhere, cell_number(grid, index));
    expected.push_back(grid.owned().contains(index) ? static_cast<double>(copies) : 1);
  }
  EXPECT_EQ(field.values(), expected);
}

}  // namespace
