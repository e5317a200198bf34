// Waits that an exception, or another message, must not turn into hangs.

#include <array>
#include <stdexcept>

#include "haloark/comm/detail/progress.hpp"
#include "haloark/particles/balance.hpp"
#include "support/cells.hpp"
#include "support/files.hpp"
#include "support/mpi_shim.hpp"

namespace {

using namespace support;

constexpr std::int64_t beyond_eager = 200'000;

/// Starts an operation, and leaves its scope by an exception.
template <class Start>
void interrupt(const Start& start) {
  const auto fails = [&] {
    const auto pending = start();
    throw std::logic_error("the solver has failed");
  };
  EXPECT_THROW(fails(), std::logic_error);
}

void pack_numbers(Archive& archive, int first) {
  archive.clear();
  archive.serialize(exec(), array_of("numbers", counting(beyond_eager, first)), beyond_eager);
}

bool holds_numbers(Archive& archive, int first) {
  Array<int> numbers("numbers", {0});
  archive.deserialize(exec(), numbers, beyond_eager);
  return numbers.values() == counting(beyond_eager, first);
}

TEST(Unwinding, CancelsAReceive) {
  Archive in;
  interrupt([&] { return in.start_receive(exec(), MPI_COMM_WORLD, previous_rank()); });
  MPI_Barrier(MPI_COMM_WORLD);
  Archive out;
  pack_numbers(out, rank());
  const auto sending = out.start_send(exec(), MPI_COMM_WORLD, next_rank());
  in.receive(exec(), MPI_COMM_WORLD, previous_rank());
  EXPECT_TRUE(holds_numbers(in, previous_rank()));
}

TEST(Unwinding, LeavesASendToGoOnWhileItsArchiveIsReused) {
  Archive out;
  pack_numbers(out, rank());
  interrupt([&] { return out.start_send(exec(), MPI_COMM_WORLD, next_rank()); });
  EXPECT_TRUE(holds_numbers(out, rank()));
  pack_numbers(out, -1);
  fence();
  MPI_Barrier(MPI_COMM_WORLD);
  Archive in;
  in.receive(exec(), MPI_COMM_WORLD, previous_rank());
  EXPECT_TRUE(holds_numbers(in, previous_rank()));
  while (!on_all_ranks(shim().open_requests == 0)) haloark::detail::make_progress();
}

TEST(Unwinding, AbandonsAFillThatTheNeighboursHaveNotStarted) {
  const auto grid = uneven_grid();
  for (const bool halo_ends : {false, true}) {
    auto halo = std::make_unique<haloark::Halo<3>>(exec(), grid, 1);
    const NumberedField<int, 3> field(grid, halo->ghosted());
    const NumberedField<int, 3> next(grid, halo->ghosted(), Layout::right, 1000);
    if (rank() == 0) interrupt([&] { return halo->start_fill(field.array); });
    EXPECT_TRUE(rank() > 0 || platform().is_idle()) << "the handler may free the field";
    if (rank() == 0 && halo_ends) halo.reset();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank() > 0) halo->fill(field.array);
    EXPECT_TRUE(rank() == 0 || field.is_filled());
    if (!halo_ends) halo->fill(next.array);
    EXPECT_TRUE(halo_ends || next.is_filled());
  }
  while (!on_all_ranks(shim().open_requests == 0)) haloark::detail::make_progress();
}

TEST(Waits, EachServesAStartedReceive) {
  NEEDS_RANKS(2);
  const auto grid = uneven_grid();
  haloark::Halo halo(exec(), grid, 1);
  haloark::Migration migration(exec(), grid, unit_cube);
  const NumberedField<int, 3> field(grid, halo.ghosted());
  const Folder folder;
  Swarm swarm;
  const std::array<std::function<void()>, 5> calls{
      [&] { halo.fill(field.array); }, [&] { swarm.migrate(migration); },
      [&] { haloark::Halo(exec(), grid, 2); }, [] { haloark::imbalance(MPI_COMM_WORLD, 1); },
      [&] { haloark::save(exec(), MPI_COMM_WORLD, folder / "a", haloark::value("n", 1)); }};
  for (int number = 0; const auto& call : calls) {
    Archive archive;
    haloark::Pending<haloark::Received> receiving;
    if (rank() == 0) receiving = archive.start_receive(exec(), MPI_COMM_WORLD, 1);
    if (rank() == 1) {
      pack_numbers(archive, number);
      archive.send(exec(), MPI_COMM_WORLD, 0);
    }
    call();
    receiving.finish();
    EXPECT_TRUE(rank() > 0 || holds_numbers(archive, number));
    ++number;
  }
}

TEST(Waits, AnArchivesSaysWhomItWaitsFor) {
  Archive in;
  testing::internal::CaptureStderr();
  auto receiving = in.start_receive(exec(), MPI_COMM_WORLD, rank(), 0, {.warn_after_seconds = 0});
  for (int turn = 0; turn < 1000; ++turn) receiving.test();
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_NE(said.find("waited 0 s for rank " + std::to_string(rank())), std::string::npos) << said;
  Archive().send(exec(), MPI_COMM_WORLD, rank());
}

}  // namespace
