// What a flat space does not show: poles, folds, odd corners, and bad connections.
#include "haloark/checkpoint/checkpoint.hpp"
#include "support/drawn_grid.hpp"
#include "support/platform.hpp"
#include "support/point_field.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using haloark::Connection;
using haloark::Reduction;
using haloark::Side;
using Index2 = haloark::Index<2>;
using Grid2 = haloark::Decomposition<2>;
using Ints = haloark::Vector<int, 3>;

Grid2 plate(const Index2& cells, const haloark::Periodicity<2>& periodicity = haloark::bounded) {
  return Grid2::uniform(MPI_COMM_WORLD, cells, periodicity);
}

bool owns_point(const haloark::Halo<2>& halo, const Centring& centring, const Index2& point) {
  return halo.owned(0, centring).contains(point - halo.ghosted(0, centring).lo);
}

/// Theta has 3 cells, from a pole to a mirror in the equator. Phi has 10, on any number of ranks.
class Hemisphere : public testing::TestWithParam<Centring> {
 protected:
  /// The components are along theta, phi and r.
  static Ints velocity(Index2 at) {
    const std::int64_t odd = GetParam().nodal[0] ? 0 : 1;
    Ints signs{1, 1, 1};
    if (at[0] < 0) {
      at = {-at[0] - odd, at[1] + 5};
      signs = {-1, -1, 1};
    } else if (at[0] > 3 - odd) {
      at[0] = 6 - odd - at[0];
      signs = {-1, 1, 1};
    }
    const auto number = static_cast<int>(100 * at[0] + (at[1] + 10) % 10);
    return signs * Ints{1000 + number, 2000 + number, 3000 + number};
  }

  haloark::Halo<2> halo{
      exec(),
      Grid2::uniform(MPI_COMM_WORLD, {3, 10}, {false, true}, {1, 0}),
      2,
      {.connections = {haloark::pole(0, Side::lower, 1, 10)}, .mirrors = {{0, Side::upper}}}};
  PointField<Ints, 2> field{
      halo, {.centring = GetParam(), .along = {{0}, {1}}}, [this](int, const Index2& at) {
        return owns_point(halo, GetParam(), at) ? velocity(at) : Ints{};
      }};
};

TEST_P(Hemisphere, IsFilledAtOnce) {
  halo.fill(field);
  EXPECT_TRUE(field.equals([](int, const Index2& at) { return velocity(at); }));
  EXPECT_TRUE(halo.walls(0, GetParam()).empty());
}

TEST_P(Hemisphere, IsFilledAxisByAxis) {
  halo.fill_axis(0, field);
  halo.fill_axis(1, field);
  EXPECT_TRUE(field.equals([](int, const Index2& at) { return velocity(at); }));
}

INSTANTIATE_TEST_SUITE_P(Connections, Hemisphere,
                         testing::Values(Centring::cell(), Centring::node()));

TEST(Connections, AWedgeMirrorsAComponentThatHasNoAxis) {
  haloark::Halo halo(exec(),
                     haloark::Decomposition<1>::uniform(MPI_COMM_SELF, {2}, haloark::bounded), 1,
                     {.connections = {haloark::wedge_pole(0, Side::upper, 2)}});
  const auto v = array_of<Ints>("v", {{}, {1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  const haloark::Field field(v, {.along = {{0}, {1}, {2}}});
  halo.accumulate(field);
  halo.fill(field);
  EXPECT_EQ(v.values(), (std::vector<Ints>{{}, {1, 2, 3}, {-3, 13, -3}, {3, 13, 3}}));
  EXPECT_REFUSED(halo.fill(haloark::Field(v, {.odd = {{0, {0}}}})), "no mirror", "`along`");
}

TEST(Mirrors, AreEvenOrOddByComponentAndSide) {
  haloark::Halo halo(exec(),
                     haloark::Decomposition<1>::uniform(MPI_COMM_SELF, {2}, haloark::bounded), 1,
                     {.mirrors = {{0}}});
  const Array<float> u("u", {4, 3}, Layout::left);
  u.assign({0, 0, 0, 1, 2, 3, 4, 5, 6, 0, 0, 0});
  const haloark::Field field(
      u, {.components = {1, 2}, .along = {{1}}, .odd = {{0, {0, 2}, Side::upper}}});
  halo.fill(field);
  EXPECT_EQ(u.values(), (std::vector<float>{0, -2, 3, 1, 2, 3, 4, 5, 6, 0, 5, -6}));
  halo.accumulate(field);
  EXPECT_EQ(u.values(), (std::vector<float>{0, -2, 3, 1, 4, 6, 4, 10, 12, 0, 5, -6}));

  EXPECT_REFUSED(halo.fill(haloark::Field(u, {.odd = {{0, {3}}}})), "3 components", "number 3");
  EXPECT_REFUSED(halo.fill(haloark::Field(u, {.along = {{1}, {1}}})), "two axes");
  EXPECT_REFUSED(halo.fill(haloark::Field(Array<unsigned>("n", {4}), {.along = {{0}}})),
                 "cannot change sign");
  EXPECT_REFUSED(halo.fill(u, field), "overlap", "sign");
  EXPECT_REFUSED(haloark::ComponentSet({64}), "0 to 63");
}

TEST(Mirrors, FollowAShift) {
  haloark::Halo halo(exec(), plate({6, 4}), 1, {.mirrors = {{0}, {1}}});
  const auto value = [](Index2 at, std::int64_t shift) {
    const int sign = at[1] < 0 || at[1] > 3 ? -1 : 1;
    at = {std::clamp<std::int64_t>(at[0], 0, 5) + shift, std::clamp<std::int64_t>(at[1], 0, 3)};
    return at[0] > 5 ? 0 : sign * static_cast<int>(1 + 10 * at[0] + at[1]);
  };
  const PointField<int, 2> field(halo, {.odd = {{1, {0}}}}, [&](int, const Index2& at) {
    return owns_point(halo, {}, at) ? value(at, 0) : 77;
  });
  halo.shift(0, -2, field);
  EXPECT_TRUE(field.equals([&](int, const Index2& at) { return value(at, 2); }));
}

// An ocean model's northern edge is joined to itself, backwards. Two of its nodes are their own
// twins.
TEST(Connections, AFoldSharesEachNodeWithItsImage) {
  const Grid2 grid = plate({8, 2}, {true, false});
  haloark::Halo halo(
      exec(), grid, 1,
      {.connections = {{.from = {1, Side::upper}, .to = {1, Side::upper}, .flipped = {true}}}});
  const auto number = [](Index2 at) {
    if (at[1] > 2) at = {8 - at[0], 4 - at[1]};
    at[0] = (at[0] + 8) % 8;
    return at[1] < 0 ? 0
                     : static_cast<int>(1 + 10 * at[1] +
                                        (at[1] == 2 ? std::min(at[0], 8 - at[0]) : at[0]));
  };
  const auto is_owned = [&](const Index2& at) {
    return std::ranges::any_of(
        halo.owned_boxes(0, Centring::node()),
        [&](const haloark::Box<2>& box) { return box.contains(at - halo.ghosted().lo); });
  };
  const PointField<int, 2> field(halo, {.centring = Centring::node()}, [&](int, const Index2& at) {
    return is_owned(at) ? number(at) : 0;
  });
  halo.sync(Reduction::sum, field);
  const haloark::Box<2> held{grid.owned().lo, grid.owned().hi + Index2{1, 1}};
  EXPECT_TRUE(
      field.equals([&](int, const Index2& at) { return held.contains(at) ? number(at) : 0; }));
  halo.fill(field);
  EXPECT_TRUE(field.equals([&](int, const Index2& at) { return number(at); }));
  EXPECT_REFUSED(halo.owned(0, Centring::node()), "owned_boxes");
}

/// Squares of one cell around their common corner, on the ranks in turn.
haloark::Halo<2> fan(int count) {
  std::vector<Grid2> grids;
  haloark::HaloOptions options;
  for (int i = 0; i < count; ++i) {
    grids.push_back(
        Grid2::from_boxes(MPI_COMM_WORLD, {1, 1}, haloark::bounded,
                          std::vector(i % ranks() == rank() ? 1 : 0, haloark::Box<2>{{}, {1, 1}})));
    options.connections.push_back({{0, Side::lower, i}, {1, Side::lower, (i + 1) % count}});
  }
  return {exec(), grids, 0, options};
}

TEST(Connections, AnyNumberOfGridsMayMeetAtACorner) {
  for (const int count : {1, 3, 5}) {
    haloark::Halo halo = fan(count);
    const PointField<int, 2> field(
        halo, {.centring = Centring::node()},
        [&](int block, const Index2&) { return 1 << halo.grid_of(block); });
    halo.sync(Reduction::sum, field);
    EXPECT_TRUE(field.equals([&](int block, const Index2& at) {
      const int own = halo.grid_of(block);
      if (at[0] == at[1]) return at[0] == 0 ? (1 << count) - 1 : 1 << own;
      return (1 << own) + (1 << (own + (at[0] == 0 ? 1 : count - 1)) % count);
    })) << count;
  }
}

TEST(Connections, NeedAllTheFieldsThatTurnIntoEachOther) {
  haloark::Halo halo = fan(ranks() + 1);
  const auto faces = [&](int axis) {
    return PointField<int, 2>(halo, {.centring = Centring::face(axis)},
                              [](int, const Index2&) { return 1; });
  };
  const auto x = faces(0);
  EXPECT_REFUSED(halo.sync(Reduction::sum, x), "field number 1", "partner");
  halo.sync(Reduction::sum, faces(1), x);
  EXPECT_EQ(x.values(0), (std::vector{2, 1}));
  EXPECT_REFUSED(halo.fill_axis(0, x), "call `fill`");
  EXPECT_REFUSED(halo.shift(0, 1, x), "one grid");
  const Array<int> u("u", {1, 1});
  EXPECT_REFUSED(haloark::field("u", halo, u), "several");
}

TEST(Connections, ThatCannotBeAreRefusedOnEveryRank) {
  const std::vector grids{plate({4, 6}), plate({5, 4}), plate({4, 6}, {false, true})};
  const auto join = [&](const std::vector<Connection>& connections) {
    const haloark::Halo halo(exec(), grids, 1, {.connections = connections});
  };
  const haloark::GridSide right{0, Side::upper};
  EXPECT_REFUSED(join({{right, {0, Side::lower, 1}}}), "differ in size",
                 "grid 0 (cells [3, 4) x [0, 6))", "grid 1 (cells [0, 1) x [0, 4))");
  EXPECT_REFUSED(join({{right, {0, Side::lower, 3}}}), "no grid 3");
  EXPECT_REFUSED(join({{right, {2, Side::lower, 1}}}), "no axis 2");
  EXPECT_REFUSED(join({{right, {1, Side::lower, 2}}}), "periodic");
  EXPECT_REFUSED(join({{right, {0, Side::lower, 1, Box3{{0, 0}, {0, 6}}}}}), "beyond its grid");
  EXPECT_REFUSED(join({{right, {0, Side::lower, 2}}, {{0, Side::lower, 2}, right}}),
                 "joined twice");
  EXPECT_REFUSED(join({{right, {0, Side::lower, 2}, std::array{1, 0, 2}}}), "`axes`");
  EXPECT_REFUSED(join({{.from = right, .to = {0, Side::lower, 2}, .flipped = {true}}}),
                 "cannot be flipped");
  EXPECT_REFUSED(join({{.from = right, .to = {0, Side::lower, 2}, .offset = {0, 1}}}), "offset",
                 "`part`");
  EXPECT_REFUSED(join({haloark::pole(0, Side::lower, 1, 6)}), "offset", "periodic");
  EXPECT_REFUSED(haloark::pole(0, Side::lower, 1, 7), "even");
  EXPECT_REFUSED(
      haloark::Halo(exec(), grids[2], 1, {.connections = {haloark::pole(0, Side::lower, 1, 4)}}),
      "lead back", "`pole`");
  EXPECT_REFUSED(
      haloark::Halo(exec(), grids[2], 1, {.connections = {haloark::pole(0, Side::lower, 1, 12)}}),
      "goes all round the 6 cells", "`pole`");
  EXPECT_REFUSED(
      join({{.from = right, .to = {0, Side::lower, 2}, .flipped = {false, false, true}}}),
      "no axis 2");
  EXPECT_REFUSED(haloark::Halo(exec(), grids[0], 70, {.mirrors = {{0}}}), "more than 16");
  if (ranks() > 1) {
    EXPECT_REFUSED(haloark::Halo(exec(), grids[0], 1, {.mirrors = {{rank() == 0 ? 0 : 1}}}),
                   "disagree");
  }
}

}  // namespace
