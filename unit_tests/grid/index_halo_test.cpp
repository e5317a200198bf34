#include "haloark/grid/index_halo.hpp"

#include <algorithm>
#include <random>

#include "support/array.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"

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
