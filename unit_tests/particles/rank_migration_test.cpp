#include <algorithm>

#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::RankMigration;

constexpr std::int64_t each = 60;

int destination_of(std::int64_t number) {
  return static_cast<int>(scramble(number) % (ranks() + 1)) - 1;
}

// The order is worked out here from the contract, so it is the same on every back end.
TEST(RankMigration, PutsEveryParticleInItsDocumentedPlace) {
  static_assert(haloark::remove_particle == -1);
  std::vector<std::int64_t> arriving;
  for (std::int64_t number = 0; number < each * ranks(); ++number) {
    if (number / each != rank() && destination_of(number) == rank()) arriving.push_back(number);
  }
  std::vector<std::int64_t> expected = counting(each, each * rank());
  std::vector<int> destinations;
  std::vector<std::size_t> slots;
  for (std::size_t i = 0; i < each; ++i) {
    if (destinations.emplace_back(destination_of(expected[i])) != rank()) slots.push_back(i);
  }
  const std::size_t count = each - slots.size() + arriving.size();
  for (std::size_t i = count; i < each; ++i) {
    if (destinations[i] == rank()) arriving.push_back(expected[i]);
  }
  for (std::size_t i = each; i < count; ++i) slots.push_back(i);
  expected.resize(count);
  for (std::size_t k = 0; k < arriving.size(); ++k) expected.at(slots.at(k)) = arriving[k];

  RankMigration migration(exec(), MPI_COMM_WORLD);
  Swarm swarm(each * rank(), each, scattered);
  const auto result =
      migration.run(each, array_of("destinations", destinations), swarm.attributes());
  swarm.count = result.count;
  EXPECT_EQ(swarm.numbers(), expected);
  EXPECT_EQ(result.removed, std::ranges::count(destinations, haloark::remove_particle));
  EXPECT_EQ(result.count, each - result.removed - result.sent + result.received);
  for (std::size_t k = 0; on_host() && k < result.received; ++k)
    EXPECT_EQ(result.arrivals[k], slots[k]);
  EXPECT_REFUSED(result.read_removed(swarm.attributes()), "keep_removed");
}

// The first species sends nothing, and rank 0 has none of the second, so neither needs a fence
// there.
TEST(RankMigration, OneSpeciesDoesNotOvertakeTheLast) {
  NEEDS_RANKS(2);
  RankMigration migration(exec(), MPI_COMM_WORLD);
  const auto remove_one = array_of("first", std::vector{haloark::remove_particle, rank(), rank()});
  const auto one_to_zero = array_of("second", std::vector(3, rank() == 1 ? 0 : rank()));
  const auto first = array_of("first", counting(3, 10));
  const auto second = array_of("second", counting(3, 3 * rank()));
  EXPECT_EQ(migration.run(3, remove_one, first).count, 2);
  const std::size_t count = migration.run(rank() == 0 ? 0 : 3, one_to_zero, second).count;
  EXPECT_EQ(first.first(2), (std::vector{12, 11}));
  EXPECT_EQ(second.first(count),
            rank() == 0 ? counting(3, 3) : counting(rank() == 1 ? 0 : 3, 3 * rank()));
}

TEST(RankMigration, AnImpossibleDestinationIsAnErrorOnAllOrACountedRemoval) {
  const std::vector<std::int64_t> bad{next_rank(), ranks(), -2, std::int64_t{1} << 32};
  const auto destinations =
      array_of("to", is_last_rank() ? bad : std::vector<std::int64_t>(4, next_rank()));
  auto id = array_of("id", counting(4, 4 * rank()));
  EXPECT_REFUSED(RankMigration(exec(), MPI_COMM_WORLD).run(4, destinations, id), "3 destinations",
                 "\"to\"", "index 1");
  EXPECT_EQ(id.values(), counting(4, 4 * rank()));

  RankMigration lenient(exec(), MPI_COMM_WORLD, {.remove_invalid = true});
  EXPECT_REFUSED(lenient.run(4, array_of<int>("short", {0}), id), "4 destinations", "\"short\"");
  const auto result = lenient.run(4, destinations, id);
  EXPECT_EQ(result.invalid, is_last_rank() ? 3 : 0);
  EXPECT_EQ(id.first(result.count), counting(rank() == 0 ? 1 : 4, 4 * previous_rank()));
}

}  // namespace
