#include "haloark/grid/index_halo.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/array.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/steady.hpp"

namespace {

using namespace support;
using haloark::IndexHalo;
using Ids = std::vector<std::int64_t>;

/// Ids all over the 64-bit range, with drawn owners. A rank may want any, also twice or its own.
struct Mesh {
  Mesh() {
    const std::int64_t size = draw(1, 300);
    const std::int64_t owners = draw(1, ranks());
    const std::int64_t seed = draw(0, 1000);
    std::mt19937 random(seed + rank());
    const auto id_of = [](std::uint64_t number) {
      return static_cast<std::int64_t>(scramble(number));
    };
    for (std::int64_t i = 0; i < size; ++i) {
      if (static_cast<int>(scramble(i + seed) % owners) == rank()) owned.push_back(id_of(i));
    }
    std::ranges::shuffle(owned, random);
    for (auto count = random() % 3 * 70; count > 0; --count)
      wanted.push_back(id_of(random() % size));
    rows = owned;
    rows.insert(rows.end(), wanted.begin(), wanted.end());
  }

  Ids owned;
  Ids wanted;
  Ids rows;
};

TEST(IndexHalo, FillsEachWantedRowFromItsOwner) {
  check_property(15, [] {
    const Mesh mesh;
    IndexHalo halo(exec(), MPI_COMM_WORLD, mesh.owned, mesh.wanted);
    std::vector<std::int16_t> pairs;
    for (const std::int64_t id : mesh.rows) {
      pairs.insert(pairs.end(),
                   {static_cast<std::int16_t>(id), static_cast<std::int16_t>(id >> 16)});
    }
    const auto ids = Array<std::int64_t>("ids", {std::ssize(mesh.rows)}).assign(mesh.owned);
    const Array<std::int16_t> halves("halves", {std::ssize(mesh.rows), 2},
                                     static_cast<Layout>(rank() % 3));
    halves.assign({pairs.begin(), pairs.begin() + 2 * std::ssize(mesh.owned)});
    halo.fill(halves, ids);
    return on_all_ranks(ids.values() == mesh.rows && halves.values() == pairs);
  });
}

TEST(IndexHalo, AccumulatesEveryCopyOfAnId) {
  check_property(15, [] {
    const Mesh mesh;
    IndexHalo halo(exec(), MPI_COMM_WORLD, mesh.owned, mesh.wanted);
    const Ids values = counting<std::int64_t>(mesh.rows.size(), 1000 * rank());
    const Ids all_ids = gather_all(mesh.rows);
    const Ids all_values = gather_all(values);
    Ids sums = values;
    Ids maxima = values;
    for (std::size_t row = 0; row < mesh.owned.size(); ++row) {
      sums[row] = 0;
      for (std::size_t i = 0; i < all_ids.size(); ++i) {
        if (all_ids[i] != mesh.owned[row]) continue;
        sums[row] += all_values[i];
        maxima[row] = std::max(maxima[row], all_values[i]);
      }
    }
    const auto summed = array_of("summed", values);
    const auto greatest = array_of("greatest", values);
    halo.accumulate(summed);
    halo.accumulate(haloark::Reduction::maximum, greatest);
    const bool right = summed.values() == sums && greatest.values() == maxima;
    const Costs again = platform().measure([&] { halo.accumulate(summed); });
    return on_all_ranks(right && again.launches <= 3 && again.allocations == 0);
  });
}

/// Drawn lists between all ranks, in three layers. The even rows are owned, and the odd ones
/// ghosts.
struct RowMesh {
  static constexpr std::int64_t rows = 24;

  struct Link {
    int owner;
    std::int64_t owned_row;
    int reader;
    std::int64_t ghost_row;
    int layer;
  };

  RowMesh() {
    std::mt19937 random(draw(0, 1000));
    const auto below = [&](std::int64_t end) { return static_cast<int>(random() % end); };
    for (int reader = 0; reader < ranks(); ++reader) {
      for (std::int64_t row = 1; row < rows; row += 2) {
        if (below(4) > 0)
          links.push_back({below(ranks()), 2 * below(rows / 2), reader, row, below(3)});
      }
    }
    std::ranges::shuffle(links, random);
    for (const Link& link : links) {
      if (link.owner == rank()) lists.push_back({link.reader, {link.owned_row}, {}, link.layer});
      if (link.reader == rank()) lists.push_back({link.owner, {}, {link.ghost_row}, link.layer});
    }
  }

  /// This rank's rows, if each starts as its rank's hundreds plus its number.
  Ids after(bool accumulates, int layers) const {
    Ids values = counting<std::int64_t>(rows, 100 * rank());
    for (const auto& [owner, owned_row, reader, ghost_row, layer] : links) {
      if (layer >= layers) continue;
      if (accumulates && owner == rank()) values[owned_row] += 100 * reader + ghost_row;
      if (!accumulates && reader == rank()) values[ghost_row] = 100 * owner + owned_row;
    }
    return values;
  }

  std::vector<Link> links;
  std::vector<haloark::NeighborRows> lists;
};

/// All of a View's elements, each its row's value times a factor of its other indices.
Ids spread(const Ids& by_row, const Extents& extents, int row_index) {
  const auto product = [&](int first) {
    return std::accumulate(extents.begin() + first, extents.end(), std::int64_t{1},
                           std::multiplies());
  };
  const std::int64_t inner = product(row_index + 1);
  Ids all(product(0));
  for (std::int64_t i = 0; i < std::ssize(all); ++i)
    all[i] = by_row[i / inner % RowMesh::rows] * (1 + i % inner + i / product(row_index) * inner);
  return all;
}

TEST(IndexHalo, FromRowsTakesAnyRankIndexAndLayers) {
  check_property(12, [] {
    const RowMesh mesh;
    IndexHalo halo = IndexHalo::from_rows(exec(), MPI_COMM_WORLD, mesh.lists);
    Extents extents(draw(1, 5));
    for (std::int64_t& extent : extents) extent = draw(2, 3);
    const auto index = static_cast<int>(draw(0, std::ssize(extents) - 1));
    extents[index] = RowMesh::rows;
    const Array<std::int64_t> owned("owned", extents,
                                    static_cast<Layout>((rank() + draw(0, 2)) % 3));
    const bool has_two = draw_flag();
    const Array<std::int64_t> ghosts =
        has_two ? Array<std::int64_t>("ghosts", extents, Layout::left) : owned;
    const haloark::Field field =
        has_two ? haloark::Field::with_ghosts(owned, ghosts, {.row_index = index})
                : haloark::Field(owned, {.row_index = index - static_cast<int>(extents.size())});
    bool right = true;
    for (const int layers : {1, 3, 2}) {
      for (const bool accumulates : {false, true}) {
        owned.assign(spread(mesh.after(false, 0), extents, index));
        ghosts.assign(spread(mesh.after(false, 0), extents, index));
        accumulates ? halo.first_layers(layers).accumulate(field)
                    : halo.first_layers(layers).fill(field);
        right &= (accumulates ? owned : ghosts).values() ==
                 spread(mesh.after(accumulates, layers), extents, index);
      }
    }
    return on_all_ranks(right);
  });
}

TEST(IndexHalo, ByIdsHasLayersAndASecondViewToo) {
  IndexHalo halo(exec(), MPI_COMM_WORLD, Ids{2 * rank(), 2 * rank() + 1},
                 Ids{2 * next_rank() + 1, 2 * previous_rank()}, {.layer_sizes = {1, 1}});
  const auto owned = array_of<int>("owned", {10 * rank(), 10 * rank() + 1});
  const auto ghosts = array_of<int>("ghosts", {-1, -1});
  const auto field = haloark::Field::with_ghosts(owned, ghosts);
  halo.first_layers(1).fill(field);
  EXPECT_EQ(ghosts.values(), (std::vector{10 * next_rank() + 1, -1}));
  halo.accumulate(field);
  EXPECT_EQ(owned.values(), (std::vector{10 * rank() - 1, 20 * rank() + 2}));
  expect_steady(std::min(ranks() - 1, 2), [&] { halo.fill(field); });
  EXPECT_REFUSED(halo.fill(haloark::Field::with_ghosts(owned, Array<float>("floats", {2}))),
                 "float32", "int32");
  EXPECT_REFUSED(halo.fill(haloark::Field::with_ghosts(owned, owned)), "overlap");
  EXPECT_REFUSED(halo.fill(haloark::Field(owned, {.row_index = 1})), "`row_index`");
  EXPECT_REFUSED(IndexHalo(exec(), MPI_COMM_WORLD, Ids{rank()}, Ids{0}, {.layer_sizes = {2}}),
                 "add up to its 1");
}

TEST(IndexHalo, RefusesListsThatDoNotMatchOnEveryRank) {
  const auto on_last = [](const std::vector<haloark::NeighborRows>& lists) {
    return IndexHalo::from_rows(exec(), MPI_COMM_WORLD,
                                is_last_rank() ? lists : std::vector<haloark::NeighborRows>());
  };
  const std::string last = "rank " + std::to_string(ranks() - 1);
  EXPECT_REFUSED(on_last({{0, {1, 2}}}), last + " sends 2 rows to rank 0", "receives 0");
  EXPECT_REFUSED(on_last({{0, {}, {3}, 1}}), "rank 0 sends 0 rows to " + last + " in layer 1",
                 "receives 1");
  EXPECT_REFUSED(on_last({{0, {}, {3, 3}}}), last + " receives its row 3");
  EXPECT_REFUSED(on_last({{-1, {0}}}), "rank -1");

  IndexHalo ring = IndexHalo::from_rows(exec(), MPI_COMM_WORLD,
                                        {{next_rank(), {1}}, {previous_rank(), {}, {1}}});
  const Array<int> one("one", {2});
  EXPECT_REFUSED(ring.fill(one), "row 1", "with_ghosts");
  EXPECT_REFUSED(ring.fill(haloark::Field::with_ghosts(one, one)), "overlap");
  if (const std::vector<std::int64_t> none; ranks() > 1) {
    EXPECT_REFUSED(rank() == 0 ? haloark::IndexHalo(exec(), MPI_COMM_WORLD, none, none)
                               : haloark::IndexHalo::from_rows(exec(), MPI_COMM_WORLD, {}),
                   "disagree", "from_rows");
  }
  EXPECT_REFUSED(
      ring.fill(haloark::Field::with_ghosts(Array<int>("one", {2}), Array<int>("short", {1}))),
      "at least 2");
}

// Without a message nothing else fences between the two patterns' uploads.
TEST(IndexHalo, OnOneRankKeepsTheListsOfEachDirection) {
  IndexHalo halo(exec(), MPI_COMM_SELF, Ids{7, 8, 9}, Ids{9, 7});
  const auto summed = array_of<int>("summed", {1, 2, 3, 10, 20});
  const auto filled = array_of<int>("filled", {1, 2, 3, 0, 0});
  halo.accumulate(summed);
  halo.fill(filled);
  EXPECT_EQ(summed.values(), (std::vector{21, 2, 13, 10, 20}));
  EXPECT_EQ(filled.values(), (std::vector{1, 2, 3, 3, 1}));
}

TEST(IndexHalo, RefusesAnIdWithTwoOwnersOrNone) {
  const Ids mine{rank()};
  EXPECT_REFUSED(IndexHalo(exec(), MPI_COMM_WORLD, is_last_rank() ? Ids{0, 0} : mine, {}), "id 0",
                 "again");
  EXPECT_REFUSED(IndexHalo(exec(), MPI_COMM_WORLD, mine, rank() == 0 ? Ids{-5} : Ids{}),
                 "rank 0 wants the id -5");
  IndexHalo halo(exec(), MPI_COMM_WORLD, mine, Ids{next_rank()});
  EXPECT_REFUSED(halo.fill(Array<int>("short", {1})), "\"short\" is 1", "must be 2");
}

}  // namespace
