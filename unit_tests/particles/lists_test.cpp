// One rank's lists, as if it were among many.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "haloark/particles/detail/peer_slots.hpp"
#include "support/array.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"

namespace {

using namespace support;
using namespace haloark::detail;

class ManyPeers : public testing::Test {
 protected:
  /// Gives how often it had to search.
  int find(const std::vector<int>& destinations) {
    const auto array = array_of("destinations", destinations);
    search.particles = std::ssize(destinations);
    search.destinations = IndexList::of(array.strided(), search.particles);
    peers.prepare(executor, search);
    for (int searches = 1;; ++searches) {
      lists.find(executor, search, Slot::first_peer + std::ssize(peers.ranks()));
      if (lists.count(Slot::new_peer) == 0) {
        for (std::int64_t i = 0; i < std::ssize(peers.ranks()); ++i)
          peers.note_use(i, lists.count(Slot::first_peer + i) > 0);
        return searches;
      }
      peers.learn(executor, search);
    }
  }

  const haloark::Execution instance = exec();
  const Executor& executor = instance.executor();
  ParticleSearch search{.kind = ParticleSearch::Kind::destinations, .rank = 0, .ranks = 5000};
  PeerSlots peers{{}};
  ParticleLists lists;
};

TEST_F(ManyPeers, AreBucketedAsAStableSortWould) {
  for (const int different : {1, 26, 4999}) {
    std::vector<int> destinations(20'000);
    for (std::size_t i = 0; i < destinations.size(); ++i)
      destinations[i] = i % 7 == 0 ? 0 : static_cast<int>(4999 - scramble(i) % different);
    EXPECT_EQ(find(destinations), 2);
    EXPECT_EQ(find(destinations), 1);

    auto expected = counting<Row>(std::ssize(destinations));
    std::erase_if(expected, [&](Row row) { return destinations[row] == 0; });
    EXPECT_TRUE(read(lists.rising_rows().entries, sizeof(Row) * lists.rising_rows().count) ==
                bytes_of(expected));
    std::ranges::stable_sort(expected, {}, [&](Row row) { return destinations[row]; });
    const IndexList sent = lists.rows(Slot::first_peer, lists.slots());
    EXPECT_TRUE(read(sent.entries, sizeof(Row) * sent.count) == bytes_of(expected));
    EXPECT_EQ(lists.count(lists.slots() - 1), std::ranges::count(destinations, 4999));
  }
}

TEST_F(ManyPeers, LoseTheirSlotsOnceTheyHaveLongBeenIdle) {
  find(counting<int>(1000));
  EXPECT_EQ(peers.ranks().size(), 999);
  for (int call = 0; call < 10; ++call) EXPECT_EQ(find({7, 0, 500}), 1);
  EXPECT_TRUE(std::ranges::equal(peers.ranks(), std::vector{7, 500}));
  EXPECT_EQ(find({8, 7}), 2);
  EXPECT_TRUE(std::ranges::equal(peers.ranks(), std::vector{7, 8, 500}));
}

}  // namespace
