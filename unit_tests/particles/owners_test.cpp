// Finding owners among many blocks.
#include <algorithm>
#include <cmath>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::Decomposition;
using Index = haloark::Index<3>;

/// A grid of equal blocks, which `owner` deals out.
Decomposition<3> dealt(const Index& blocks, std::int64_t side,
                       const std::function<int(const Index&)>& owner) {
  std::vector<haloark::Box<3>> own;
  haloark::detail::for_each_index({{}, blocks}, [&](const Index& at) {
    if (owner(at) == rank()) own.push_back({side * at, side * (at + Index::filled(1))});
  });
  return Decomposition<3>::from_boxes(MPI_COMM_WORLD, side * blocks, haloark::periodic, own);
}

// The blocks are not a power of two wide, the edges are not exact, and half the coordinates are on
// an edge or just below one.
TEST(Owners, AreFoundOnEitherSideOfEveryEdgeNearAndFar) {
  constexpr std::int64_t size = 1500;
  const Index blocks{24, 5, 4};
  const auto owner = [](const Index& at) {
    return static_cast<int>((at[0] / 8 + scramble(dot(at, {400, 20, 1})) % 2) % ranks());
  };
  const auto grid = dealt(blocks, 3, owner);
  const haloark::Domain<3> domain{{-0.1, 1e6, 0}, {0.7, 1e6 + 1.3, 1e-9}};
  const auto cell_of = [&](std::int64_t number, int axis) {
    return static_cast<std::int64_t>(fraction(number, axis) *
                                     static_cast<double>(grid.cells()[axis]));
  };
  const auto place = [&](std::int64_t number) {
    Vec3 at{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto edge = [&](std::int64_t cell) {
        return std::min(domain.hi[axis],
                        domain.lo[axis] + (domain.hi - domain.lo)[axis] *
                                              static_cast<double>(cell) /
                                              static_cast<double>(grid.cells()[axis]));
      };
      const double lo = edge(cell_of(number, axis));
      const double hi = edge(cell_of(number, axis) + 1);
      at[axis] = std::array{lo, std::nextafter(hi, lo), (lo + hi) / 2,
                            (lo + hi) / 2}[scramble(3 * number + axis) % 4];
    }
    return at;
  };
  Swarm swarm(size * rank(), size, place);
  haloark::Migration migration(exec(), grid, domain);
  swarm.migrate(migration);
  EXPECT_TRUE(swarm.is_complete(size * ranks()));
  EXPECT_TRUE(std::ranges::all_of(swarm.numbers(), [&](std::int64_t number) {
    return owner(Index{cell_of(number, 0), cell_of(number, 1), cell_of(number, 2)} / 3) == rank();
  }));
}

// Rank 0 has 4^3 blocks at the start of a long grid.
TEST(Owners, NeedTablesThatGrowWithNeitherCellsNorDistantBlocks) {
  NEEDS_RANKS(2);
  const auto table_bytes = [](std::int64_t length, std::int64_t side) {
    const auto grid =
        dealt({length, 4, 4}, side, [](const Index& at) { return at[0] < 4 ? 0 : 1; });
    const auto x = array_of("x", std::vector(rank() == 0 ? 1 : 0, Vec3{4.5, 0.5, 0.5}));
    auto arrived = x;
    return platform()
        .measure([&] {
          haloark::Migration migration(exec(), grid, {{}, {static_cast<double>(length), 4, 4}});
          EXPECT_EQ(migration.run(x.extent(0), arrived).count, rank() == 1 ? 1 : 0);
        })
        .allocated_bytes;
  };
  const std::size_t small = table_bytes(8, 8);
  const std::size_t with_more_blocks = table_bytes(128, 8);
  const std::size_t with_more_cells = table_bytes(8, 1 << 15);
  if (rank() != 0) return;
  EXPECT_EQ(with_more_blocks, small);
  EXPECT_EQ(with_more_cells, small);
}

}  // namespace
