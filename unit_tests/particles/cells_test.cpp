// Particles that are stored by cell.
#include "support/cells.hpp"

#include <algorithm>

#include "support/drawn_walls.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::as_block;
using haloark::as_cell;
using haloark::as_fraction;
using haloark::as_local_cell;
using haloark::rebased;
using haloark::reflected;

/// Cells as a View of rank 2, or as a View for each axis.
template <class Integer>
class CellViews {
 public:
  CellViews(const std::vector<Index3>& cells, bool by_axis, Layout layout) {
    const int width = by_axis ? 1 : 3;
    for (int first = 0; first < 3; first += width) {
      std::vector<Integer> numbers;
      for (const Index3& cell : cells) {
        for (int axis = first; axis < first + width; ++axis)
          numbers.push_back(static_cast<Integer>(cell[axis]));
      }
      const Extents extents = by_axis ? Extents{std::ssize(cells)} : Extents{std::ssize(cells), 3};
      views_.push_back(Array<Integer>("cell", extents, layout).assign(numbers));
    }
  }

  void add_to(std::vector<haloark::Attribute>& list, const haloark::AttributeRole& role) {
    for (Array<Integer>& view : views_) list.push_back(role(view));
  }

  std::vector<Index3> first(std::size_t count) const {
    std::vector<Index3> cells(count);
    const int width = views_.size() == 1 ? 3 : 1;
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<Integer> numbers = views_[axis / width].values();
      for (std::size_t i = 0; i < count; ++i) cells[i][axis] = numbers[i * width + axis % width];
    }
    return cells;
  }

 private:
  std::vector<Array<Integer>> views_;
};

Index3 last_move(std::int64_t number) { return {number % 3 - 1, 2, -number % 5}; }
Vec3 place_in_cell(std::int64_t number) { return scattered(number) + Vec3::filled(0x1p-30); }
Vec3 velocity_of(std::int64_t number) { return scattered(-number) - Vec3::filled(0.5); }

template <class Integer>
bool cells_migrate_with_their_followers() {
  constexpr std::int64_t size = 150;
  const DrawnWalls walls;
  const bool is_local = draw_flag();
  const bool by_axis = draw_flag();
  const bool has_last_cell = draw_flag();
  const auto layout = static_cast<Layout>(draw(0, 1));

  const std::vector<Box3>& own = walls.decomposition.blocks();
  std::vector<Index3> cells;
  std::vector<Index3> last_cells;
  std::vector<std::int32_t> blocks;
  std::vector<Vec3> fractions;
  std::vector<Vec3> velocities;
  for (const std::int64_t number : counting(size, size * rank())) {
    blocks.push_back(own.empty() ? 0 : static_cast<std::int32_t>(number % std::ssize(own)));
    const Index3 corner = is_local && !own.empty() ? own[blocks.back()].lo : Index3{};
    cells.push_back(walls.cell_for(number) - corner);
    last_cells.push_back(cells.back() - last_move(number));
    fractions.push_back(place_in_cell(number));
    velocities.push_back(velocity_of(number));
  }
  CellViews<Integer> cell(cells, by_axis, layout);
  CellViews<std::int32_t> last_cell(last_cells, !by_axis, layout);
  auto block = array_of("block", blocks);
  auto within = array_of("within", fractions);
  auto velocity = array_of("velocity", velocities);
  auto id = array_of("id", counting(size, size * rank()));
  std::vector<haloark::Attribute> views;
  cell.add_to(views, is_local ? as_local_cell : as_cell);
  views.insert(views.end(), {id, as_fraction(within), reflected(velocity)});
  if (has_last_cell) last_cell.add_to(views, rebased);
  if (is_local) views.push_back(as_block(block));

  const std::size_t count =
      haloark::Migration(exec(), walls.decomposition, walls.domain).run(size, views).count;
  cells = cell.first(count);
  if (has_last_cell) last_cells = last_cell.first(count);
  blocks = block.first(count);
  fractions = within.first(count);
  velocities = velocity.first(count);
  std::vector<std::int64_t> numbers = id.first(count);
  bool right = true;
  for (std::size_t i = 0; i < count; ++i) {
    const Landing landing = walls.landing_of(walls.cell_for(numbers[i]));
    right &= cells[i] == landing.cell - (is_local ? landing.corner : Index3{});
    right &= !has_last_cell || last_cells[i] == cells[i] - landing.sign * last_move(numbers[i]);
    right &= !is_local || blocks[i] == landing.block;
    for (int axis = 0; axis < 3; ++axis) {
      const double before = place_in_cell(numbers[i])[axis];
      right &= fractions[i][axis] == (landing.sign[axis] > 0 ? before : 1 - before);
      right &= velocities[i][axis] ==
               static_cast<double>(landing.sign[axis]) * velocity_of(numbers[i])[axis];
    }
  }
  std::ranges::sort(numbers);
  return on_all_ranks(right && numbers == walls.own_numbers(size * ranks()));
}

TEST(CellMigration, RebasesWrapsAndReflectsAsTheOracleDoes) {
  check_property(12, cells_migrate_with_their_followers<std::int32_t>);
  check_property(8, cells_migrate_with_their_followers<std::int64_t>);
}

/// Rank r owns cells 10 r to 10 r + 9.
class CellsInALine : public testing::Test {
 protected:
  static haloark::Migration<1> line(haloark::Boundary sides,
                                    const haloark::MigrationOptions& options = {}) {
    return {exec(),
            haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {10 * ranks()}, haloark::bounded),
            {{0}, {1}, {sides}, {sides}},
            options};
  }
};

TEST_F(CellsInALine, NeedNoBlockNumbersAndLeaveFractionsTheirBits) {
  auto cell = array_of<std::int32_t>("cell", {12, 9});
  auto last = array_of<std::int64_t>("last", {9, -1});
  const std::vector<float> odd{std::numeric_limits<float>::signaling_NaN(), -0.0F};
  auto within = array_of("within", odd);
  const auto result = line(haloark::Boundary::periodic)
                          .run(2, as_local_cell(cell), rebased(last), as_fraction(within));
  EXPECT_EQ(result.count, 2);
  EXPECT_EQ(cell.first(2), (std::vector{2, 9}));
  EXPECT_EQ(last.first(2), (std::vector<std::int64_t>{-1, -1}));
  EXPECT_EQ(bytes_of(within.first(2)), bytes_of(odd));
}

TEST_F(CellsInALine, AFractionOnTheWallIsMirroredToBelowOne) {
  auto cell = array_of<int>("cell", {10 * ranks()});
  auto within = array_of<float>("within", {0});
  const std::size_t count = line(haloark::Boundary::reflecting)
                                .run(is_last_rank() ? 1 : 0, as_cell(cell), as_fraction(within))
                                .count;
  ASSERT_EQ(count, is_last_rank() ? 1 : 0);
  EXPECT_EQ(cell.first(count), std::vector(count, 10 * ranks() - 1));
  EXPECT_EQ(within.first(count), std::vector(count, 1 - 0x1p-24F));
}

TEST_F(CellsInALine, OutsideTheGridAreRefusedWithNothingChanged) {
  auto migration = line(haloark::Boundary::error);
  for (const std::int64_t bad : {std::int64_t{-1}, std::int64_t{10} * ranks(), INT64_MAX}) {
    const std::vector<std::int64_t> cells{10 * next_rank(), is_last_rank() ? bad : 0};
    auto cell = array_of("cell", cells);
    EXPECT_REFUSED(migration.run(2, as_cell(cell)), "\"cell\"", "outside the grid", "index 1",
                   "(" + std::to_string(bad) + ")");
    EXPECT_EQ(cell.first(2), cells);
  }
}

TEST_F(CellsInALine, AreRefusedWithoutWhatTheyNeed) {
  auto migration = line(haloark::Boundary::periodic);
  auto cell = array_of<int>("cell", {0});
  auto block = array_of<int>("block", {is_last_rank() ? 1 : 0});
  auto count = array_of<unsigned>("count", {0});
  EXPECT_REFUSED(migration.run(1, cell), "\"cell\"", "`as_cell`");
  EXPECT_REFUSED(migration.run(1, as_cell(count)), "signed integers", "\"count\"");
  EXPECT_REFUSED(migration.run(1, as_cell(cell), as_block(block)), "only with `as_local_cell`");
  EXPECT_REFUSED(migration.run(1, as_local_cell(cell), as_block(block)), "in no block");
  EXPECT_REFUSED(line(haloark::Boundary::reflecting).run(1, as_cell(cell)), "`as_fraction`");
  if (ranks() > 1) {
    EXPECT_REFUSED(migration.run(1, (rank() == 0 ? as_cell : as_local_cell)(cell)), "disagree");
  }

  const auto halves = haloark::Decomposition<1>::from_boxes(
      MPI_COMM_WORLD, {2 * ranks()}, haloark::periodic,
      {{{2 * rank()}, {2 * rank() + 1}}, {{2 * rank() + 1}, {2 * rank() + 2}}});
  EXPECT_REFUSED(haloark::Migration(exec(), halves, {{0}, {1}}).run(1, as_local_cell(cell)),
                 "2 blocks", "`as_block`");
  const auto vast = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {std::int64_t{1} << 32U},
                                                       haloark::periodic);
  EXPECT_REFUSED(haloark::Migration(exec(), vast, {{0}, {1}}).run(1, as_cell(cell)), "32 bits");
}

}  // namespace
