#include "haloark/grid/shared_nodes.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "support/array.hpp"
#include "support/property.hpp"
#include "support/ranks.hpp"
#include "support/steady.hpp"

namespace {

using namespace support;
using haloark::Reduction;
using haloark::SharedNodes;
using NodeIds = std::vector<std::int64_t>;

/// Every rank's nodes, as all ranks draw them.
struct NodeMesh {
  explicit NodeMesh(bool has_repeats) : ids(ranks()) {
    std::mt19937 random(draw(0, 1000));
    const std::int64_t size = draw(1, 60);
    for (NodeIds& own : ids) {
      for (auto count = random() % 4 * 15; count > 0; --count) {
        const auto id = static_cast<std::int64_t>(scramble(random() % size));
        if (has_repeats || std::ranges::count(own, id) == 0) own.push_back(id);
      }
    }
  }

  /// Each pair lists its common nodes by rising id.
  std::vector<haloark::NeighborNodes> lists() const {
    std::map<std::int64_t, std::int64_t> rows;
    for (const std::int64_t id : ids[rank()]) rows.emplace(id, std::ssize(rows));
    std::vector<haloark::NeighborNodes> found;
    for (int peer = ranks() - 1; peer >= 0; --peer) {
      found.push_back({peer});
      for (const auto& [id, row] : rows) {
        if (peer != rank() && std::ranges::count(ids[peer], id) > 0)
          found.back().rows.push_back(row);
      }
    }
    return found;
  }

  static float value(std::size_t holder, std::size_t row, int component) {
    return static_cast<float>(scramble(holder * 1000 + 2 * row + component) % 10007) / 13;
  }

  /// By rising rank and row, as one process would.
  float combined(Reduction reduction, std::int64_t id, int component) const {
    std::vector<float> terms;
    for (std::size_t holder = 0; holder < ids.size(); ++holder) {
      for (std::size_t row = 0; row < ids[holder].size(); ++row) {
        if (ids[holder][row] == id) terms.push_back(value(holder, row, component));
      }
    }
    const float sum = std::accumulate(terms.begin(), terms.end(), 0.0F);
    return std::array{sum, std::ranges::min(terms), std::ranges::max(terms),
                      sum / static_cast<float>(terms.size()),
                      terms.front()}[static_cast<int>(reduction)];
  }

  bool is_synced_by(SharedNodes nodes) const {
    const NodeIds& own = ids[rank()];
    const Array<float> array("values", {2, std::ssize(own)}, static_cast<Layout>(rank() % 3));
    bool right = true;
    for (const Reduction reduction : {Reduction::sum, Reduction::minimum, Reduction::maximum,
                                      Reduction::mean, Reduction::owner}) {
      std::vector<float> before;
      std::vector<float> after;
      for (const int component : {0, 1}) {
        for (std::size_t row = 0; row < own.size(); ++row) {
          before.push_back(value(rank(), row, component));
          after.push_back(combined(reduction, own[row], component));
        }
      }
      nodes.sync(reduction, haloark::Field(array.assign(before), {.row_index = 1}));
      // A device's division of floats need not be rounded as the host's is.
      right &= std::ranges::equal(array.values(), after, [&](float a, float b) {
        return std::abs(a - b) <= (reduction == Reduction::mean ? 1e-6F * b : 0);
      });
    }
    return on_all_ranks(right);
  }

  std::vector<NodeIds> ids;
};

TEST(SharedNodes, ByIdsCombineInTheOrderOfRanksAndRows) {
  check_property(6, [] {
    const NodeMesh mesh(true);
    return mesh.is_synced_by({exec(), MPI_COMM_WORLD, mesh.ids[rank()]});
  });
}

TEST(SharedNodes, ByListsDoTheSame) {
  check_property(6, [] {
    const NodeMesh mesh(false);
    return mesh.is_synced_by(SharedNodes::from_rows(exec(), MPI_COMM_WORLD, mesh.lists()));
  });
}

TEST(SharedNodes, AreAsSteadyAsAFillInAnyNumber) {
  constexpr std::int64_t side = 3000;
  NodeIds ids = counting<std::int64_t>(2 * side, side * rank());
  for (std::int64_t& id : ids) id %= side * ranks();
  SharedNodes nodes(exec(), MPI_COMM_WORLD, ids);
  const auto sums = array_of("sums", ids);
  nodes.sync(Reduction::sum, sums);
  for (std::int64_t& id : ids) id *= 2;
  EXPECT_EQ(sums.values(), ids);
  expect_steady(
      std::min(ranks() - 1, 2), [&] { nodes.sync(Reduction::minimum, sums); }, /*is_large=*/true);
  EXPECT_REFUSED(nodes.sync(Reduction::sum, Array<int>("long", {2 * side + 1})), "must be 6000");
}

TEST(SharedNodes, RefuseListsThatDoNotMatchOnEveryRank) {
  const auto make = [](std::vector<std::vector<haloark::NeighborNodes>> by_rank) {
    by_rank.resize(ranks());
    return SharedNodes::from_rows(exec(), MPI_COMM_WORLD, by_rank[rank()]);
  };
  EXPECT_REFUSED(make({{{ranks(), {0}}}}), "rank 0 has a list for rank");
  EXPECT_REFUSED(make({{{0, {0, 1}}}}), "itself", "ids");
  NEEDS_RANKS(2);
  EXPECT_REFUSED(make({{{1, {-1}}}}), "the row -1");
  EXPECT_REFUSED(make({{}, {{0, {4, 2}}}}), "rank 1 lists 2 nodes", "rank 0", "lists 0");
  EXPECT_REFUSED(make({{{1, {3, 3}}}, {{0, {4, 2}}}}), "row 3 twice");
  NEEDS_RANKS(3);
  EXPECT_REFUSED(make({{{1, {5}}}, {{0, {6}}, {2, {6}}}, {{1, {7}}}}), "ranks 0 and 1",
                 "row 5 of rank 0, row 6 of rank 1");
}

}  // namespace
