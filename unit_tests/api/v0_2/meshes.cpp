#include <haloark/haloark.hpp>

#include "../v0_1/host.hpp"

namespace v0_2 {

using haloark::Reduction;
using haloark::Side;
using v0_1::all_of;
using v0_1::Host;
using v0_1::rank;
using v0_1::view_of;
using Line = haloark::Decomposition<1>;

TEST(Api, SharedPointsAgree) {
  haloark::Halo halo(Host(), Line::uniform(MPI_COMM_WORLD, {2}, haloark::periodic), 0,
                     {.keep_shared = true});
  const auto u = view_of({1.0, 3.0});
  const haloark::Field nodes(u, {.centring = haloark::Centring::node()});
  halo.start_sync(Reduction::owner, nodes).finish();
  halo.sync(Reduction::mean, nodes);
  EXPECT_EQ(all_of(u), (std::vector{1.0, 1.0}));
  EXPECT_EQ(halo.owned_boxes(0, haloark::Centring::node()), std::vector{halo.owned()});

  haloark::SharedNodes by_ids(Host(), MPI_COMM_WORLD, std::vector<std::int64_t>{7, rank()},
                              haloark::SharedNodesOptions{.transport = {}});
  auto by_rows = haloark::SharedNodes::from_rows(
      Host(), MPI_COMM_WORLD, {haloark::NeighborNodes{.rank = 1 - rank(), .rows = {0}}});
  by_ids.sync(Reduction::sum, u);
  by_rows.start_sync(Reduction::sum, u).finish();
  EXPECT_EQ(all_of(u), (std::vector{4.0, 1.0}));
  EXPECT_EQ(by_ids.transport().mode, by_rows.transport().mode);
}

TEST(Api, RowsAreListedByNeighbour) {
  const std::vector<haloark::NeighborRows> lists{
      {.rank = 1 - rank(), .send = {0}, .receive = {0}, .layer = 0}, {1 - rank(), {0}, {1}, 1}};
  auto halo = haloark::IndexHalo::from_rows(Host(), MPI_COMM_WORLD, lists);
  const auto owned = view_of({5 + rank()});
  const auto ghosts = view_of({0, 0});
  haloark::HaloLayers first = halo.first_layers(1);
  first.fill(haloark::Field::with_ghosts(owned, ghosts, {.row_index = -1}));
  EXPECT_EQ(all_of(ghosts), (std::vector{6 - rank(), 0}));

  const std::vector<std::int64_t> id{rank()};
  haloark::IndexHalo(Host(), MPI_COMM_WORLD, id, id, {.layer_sizes = {0, 1}})
      .first_layers(2)
      .fill(ghosts);
  EXPECT_EQ(ghosts(1), ghosts(0));
}

TEST(Api, BlocksAreGivenByTheirExtents) {
  const int ranks = 2;
  const int periodic = 0;
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &cart);
  EXPECT_EQ(Line::from_extents(cart, {1 + rank()}).cells()[0], 3);
  EXPECT_TRUE(Line::from_extents(cart, {1}, haloark::periodic).is_periodic(0));
  MPI_Comm_free(&cart);
}

TEST(Api, LevelsHaveGaps) {
  const haloark::Box<1> own = haloark::Box<1>{{2 * rank()}, {2 * rank() + 1}}.refined(2);
  const Line fine = Line::from_boxes(MPI_COMM_WORLD, {8}, haloark::periodic, {own},
                                     haloark::DecompositionOptions{.gaps = true});
  const Line coarse = balance_blocks(fine.coarsened(2), {1.0});
  EXPECT_TRUE(coarse.has_gaps());
  EXPECT_EQ(coarse.refined(haloark::Index<1>{2}).owned(), own);
  EXPECT_EQ(haloark::Halo(Host(), fine, 1).uncovered().size(), 2);

  haloark::BoxCopy copy(Host(), coarse, {own.grown(1).coarsened(2)},
                        haloark::BoxCopyOptions{.transport = {}});
  const auto u = view_of({3});
  const auto beneath = view_of({0, 0, 0});
  copy.copy(u, beneath);
  copy.add(u, beneath);
  copy.add_back(beneath, u);
  copy.start_copy(u, beneath).finish();
  copy.start_add(u, beneath).finish();
  copy.start_add_back(beneath, u).finish();
  EXPECT_EQ(all_of(beneath), (std::vector{0, 18, 0}));
  EXPECT_EQ(u(0), 27);
  EXPECT_EQ(copy.uncovered().size(), 2);
  EXPECT_TRUE(haloark::BoxCopy(Host(), coarse, coarse).uncovered().empty());

  haloark::Migration migration(Host(), fine, {{0}, {8}}, {.remove_in_gaps = true});
  auto x = view_of({3.0});
  EXPECT_EQ(migration.run(1, x).removed, 1);
}

TEST(Api, GridsAreJoinedAndMirrored) {
  const auto on = [](int holder) {
    return Line::from_boxes(MPI_COMM_WORLD, {1}, haloark::bounded,
                            std::vector(rank() == holder ? 1 : 0, haloark::Box<1>{{0}, {1}}));
  };
  const haloark::Connection back_to_back{
      .from = haloark::GridSide{.axis = 0, .side = Side::upper, .grid = 0, .part = {}},
      .to = {0, Side::upper, 1},
      .axes = {},
      .flipped = {},
      .offset = {},
      .negated = {},
      .shares_points = true};
  haloark::Halo halo(Host(), std::vector{on(0), on(1)}, 1,
                     {.connections = {back_to_back, haloark::wedge_pole(0, Side::lower, 2)},
                      .mirrors = {haloark::Mirror{.axis = 0, .side = Side::lower, .grid = 1}}});
  EXPECT_EQ(std::pair(halo.block_count(), halo.grid_of(0)), std::pair(1, rank()));
  const auto v = view_of({0, 1 + rank(), 0});
  haloark::ComponentSet first;
  first.insert(0);
  haloark::Parity even;
  even.insert(haloark::OddAt{.axis = 0, .components = {}, .side = Side::lower});
  halo.fill(haloark::Field(v, {.along = haloark::VectorComponents{.x = first}, .odd = even}));
  EXPECT_EQ(all_of(v), rank() == 0 ? (std::vector{-1, 1, -2}) : (std::vector{2, 2, -1}));
  EXPECT_EQ((haloark::Box<2>{{}, {4, 4}}.coarsened({2, 4}).refined({1, 2}).size()), 4);
  EXPECT_EQ(haloark::pole(1, Side::lower, 2, 8).offset[2], 4);
}

}  // namespace v0_2
