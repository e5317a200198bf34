// Migration among blocks that leave gaps.
#include <algorithm>

#include "haloark/particles/migration.hpp"
#include "support/block_field.hpp"
#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using Middle = haloark::Vector<double, 3>;

Middle middle_of(const Index3& cell) {
  return {static_cast<double>(cell[0]) + 0.5, static_cast<double>(cell[1]) + 0.5,
          static_cast<double>(cell[2]) + 0.5};
}

// The last rank starts with a particle in each cell.
TEST(Gaps, HoldParticlesThatAreRefusedOrRemoved) {
  check_property(6, [] {
    const Grid grid = draw_grid(3, 9);
    const std::vector<Block> blocks = draw_blocks_with_gaps(grid, ranks());
    const auto level = decomposition_of<3>(grid, blocks, {.gaps = true});
    const haloark::Domain<3> domain{{}, middle_of(grid.cells) - Middle::filled(0.5)};
    std::vector<Middle> all;
    std::vector<Middle> own;
    std::vector<Middle> in_gaps;
    for (const Index3& cell : indices_in(Box3{{}, grid.cells})) {
      const auto block =
          std::ranges::find_if(blocks, [&](const Block& one) { return one.box.contains(cell); });
      if (is_last_rank()) all.push_back(middle_of(cell));
      if (block == blocks.end() ? is_last_rank() : block->rank == rank())
        (block == blocks.end() ? in_gaps : own).push_back(middle_of(cell));
    }
    auto x = array_of("x", all);
    bool right =
        !level.has_gaps() ||
        (is_refused(
             [&] {
               static_cast<void>(haloark::Migration(exec(), level, domain).run(all.size(), x));
             },
             {"in a gap", "remove_in_gaps"}) &&
         x.first(all.size()) == all);

    haloark::Migration migration(exec(), level, domain,
                                 {.keep_removed = true, .remove_in_gaps = true});
    const haloark::MigrationResult result = migration.run(all.size(), x);
    Array<Middle> removed("removed", {0});
    result.read_removed(removed);
    right &= std::ranges::is_permutation(x.first(result.count), own) &&
             removed.first(result.removed) == in_gaps;
    return on_all_ranks(right);
  });
}

}  // namespace
