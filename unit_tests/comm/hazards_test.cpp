// Ways in which libraries like this one have broken: tags, reused buffers, leaks and lost fences.
#include <algorithm>
#include <array>
#include <optional>

#include "haloark/checkpoint/checkpoint.hpp"
#include "support/cells.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::Decomposition;
using haloark::Halo;
using haloark::Migration;

Decomposition<1> ring(std::int64_t cells_a_rank) {
  return Decomposition<1>::uniform(MPI_COMM_WORLD, {cells_a_rank * ranks()}, haloark::periodic);
}

TEST(Endurance, SeventyThousandExchangesRunOutOfNoTag) {
  const auto grid = ring(2);
  Halo halo(exec(), grid, 1);
  const NumberedField<int, 1> field(grid, halo.ghosted());
  for (int i = 0; i < 70'000; ++i) halo.fill(field.array);
  field.array.assign(field.unfilled);
  halo.fill(field.array);
  EXPECT_TRUE(field.is_filled());
}

TEST(Endurance, TenThousandMigrationsOfSlowlyRisingCountsLeakNothing) {
  constexpr int steps = 10'000;
  constexpr int most = steps / 50;
  const Shim before = shim();
  {
    Migration migration(exec(), ring(1), {{0}, {1}});
    const Array<double> x("x", {most});
    const std::vector leaving(most, (next_rank() + 0.5) / ranks());
    const auto allocations = [&](int first, int end) {
      return platform()
          .measure([&] {
            for (int step = first; step < end; ++step) {
              const std::size_t count = std::min(step / 40, most);
              x.assign(leaving);
              EXPECT_EQ(migration.run(count, x).count, count);
            }
          })
          .allocations;
    };
    EXPECT_LT(allocations(0, 9000), 120);  // some 14 growths of each buffer
    EXPECT_EQ(allocations(9000, steps), 0);
    EXPECT_EQ(shim().open_requests, before.open_requests);
  }
  EXPECT_EQ(shim().open_communicators, before.open_communicators);
}

TEST(Tags, TwoPlansInFlightAndAUsersWildcardDoNotMeet) {
  int nothing = 0;
  MPI_Request wildcard = MPI_REQUEST_NULL;
  MPI_Irecv(&nothing, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
  {
    const auto grid = uneven_grid();
    Halo first(exec(), grid, 1);
    Halo second(exec(), grid, 1);
    const NumberedField<int, 3> a(grid, first.ghosted());
    const NumberedField<int, 3> b(grid, second.ghosted(), Layout::right, 5000);
    const bool even = rank() % 2 == 0;
    auto early = even ? first.start_fill(a.array) : second.start_fill(b.array);
    auto late = even ? second.start_fill(b.array) : first.start_fill(a.array);
    late.finish();
    early.finish();
    EXPECT_TRUE(a.is_filled());
    EXPECT_TRUE(b.is_filled());

    Migration migration(exec(), grid, {{}, {1, 1, 1}});
    Swarm(0, 50, scattered).migrate(migration);
    const Folder folder;
    haloark::save(exec(), MPI_COMM_WORLD, folder / "a.hark", haloark::field("a", grid, a.array));
  }
  int matched = 0;
  MPI_Test(&wildcard, &matched, MPI_STATUS_IGNORE);
  ASSERT_EQ(matched, 0);
  MPI_Cancel(&wildcard);
  MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(Buffers, ALateReceiverGetsBothRoundsOfLargeMessages) {
  constexpr std::int64_t width = 1 << 16;  // 4 MiB of these elements, to each side
  using Wide = haloark::Vector<std::int64_t, 8>;
  const auto grid = ring(width);
  Halo halo(exec(), grid, width);
  const auto wanted = [&](std::int64_t round, bool with_ghosts) {
    std::vector<Wide> values;
    for (const auto& index : indices_in(halo.ghosted())) {
      const bool known = with_ghosts || grid.owned().contains(index);
      values.push_back(Wide::filled(known ? 2 * cell_number(grid, index) + round : sentinel));
    }
    return values;
  };
  const std::array fields{array_of("first", wanted(0, false)),
                          array_of("second", wanted(1, false))};
  if (is_last_rank()) fall_behind();
  halo.fill(fields[0]);
  halo.fill(fields[1]);
  EXPECT_TRUE(fields[0].values() == wanted(0, true));
  EXPECT_TRUE(fields[1].values() == wanted(1, true));
}

TEST(Buffers, OutliveAHaloThatEndsInFlight) {
  const auto grid = uneven_grid();
  std::optional<Halo<3>> halo(std::in_place, exec(), grid, 1);
  const NumberedField<double, 3> field(grid, halo->ghosted());
  {
    const auto filling = halo->start_fill(field.array);
    halo.reset();
  }
  EXPECT_TRUE(field.is_filled());
}

TEST(Buffers, OutliveAMigrationThatEndsBeforeItsKernelsHaveRun) {
  Swarm swarm(50 * rank(), 50, scattered);
  {
    Migration migration(exec(), uneven_grid(), {{}, {1, 1, 1}});
    swarm.migrate(migration);
  }
  EXPECT_TRUE(swarm.is_complete(50 * ranks()));
}

TEST(Buffers, MayGrowBetweenExchangesFromAKibibyteUp) {
  const auto grid = ring(128);
  Halo halo(exec(), grid, 128);
  std::vector<AnyArray> fields;
  for (const std::uint32_t components : {1, 16, 256}) {
    auto element = haloark::detail::element_type<double>();
    element.components = components;
    fields.emplace_back("field", element, Extents{3 * 128})
        .assign_bytes(noise(element.bytes() * 3 * 128, 1));
  }
  for (const AnyArray& field : fields) halo.fill(field);
  halo.fill(fields.front());
  for (const AnyArray& field : fields) {
    // All ranks own the same bytes, so the ghosts on either side must equal them.
    const std::vector<std::byte> bytes = field.bytes();
    const std::int64_t third = std::ssize(bytes) / 3;
    const std::vector<std::byte> start = noise(bytes.size(), 1);
    for (int part = 0; part < 3; ++part) {
      EXPECT_TRUE(std::equal(&start[third], &start[2 * third], &bytes[part * third]));
    }
  }
}

TEST(Fences, EachExchangeCarriesWhatWasWrittenJustBeforeIt) {
  const auto grid = uneven_grid();
  Halo halo(exec(), grid, 1);
  // More sets of fields than a Halo keeps plans for, and no fence of the test's in between.
  std::vector<NumberedField<int, 3>> fields;
  for (std::int64_t step = 0; step < 40; ++step) {
    halo.fill(fields.emplace_back(grid, halo.ghosted(), Layout::right, 1000 * step).array);
    for (std::size_t again = 0; step == 31 && again < fields.size(); ++again)
      halo.fill(fields[again].array);
  }
  for (const auto& field : fields) EXPECT_TRUE(field.is_filled());
}

TEST(Labels, EveryKernelAndRegionIsNamedForProfilers) {
  const auto grid = uneven_grid();
  const Folder folder;
  Halo halo(exec(), grid, 1);
  Migration migration(exec(), grid, {{}, {1, 1, 1}});
  const NumberedField<double, 3> rho(grid, halo.ghosted());
  Swarm spacious(0, 50 * ranks(), [](std::int64_t number) { return 2 * scattered(number); });
  const Costs costs = platform().measure([&] {
    halo.fill(rho.array);
    halo.accumulate(rho.array);
    static_cast<void>(migration.run(50, spacious.attributes()));
    haloark::save(exec(), MPI_COMM_WORLD, folder / "a", haloark::field("rho", grid, rho.array));
    haloark::load(exec(), MPI_COMM_WORLD, folder / "a", haloark::field("rho", grid, rho.array));
  });
  for (const std::string& label : costs.labels)
    EXPECT_TRUE(label.starts_with("haloark::")) << label;
  for (const char* const name :
       {"fill", "accumulate", "add", "migrate", "search", "bucket", "save", "load"}) {
    EXPECT_TRUE(costs.labels.contains(std::string("haloark::") + name)) << name;
  }
  EXPECT_EQ(costs.global_fences, 0);
}

}  // namespace
