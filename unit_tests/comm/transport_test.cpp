#include "support/cells.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::Halo;
using haloark::Migration;
using haloark::Transport;

constexpr const char* variable = "HALOARK_TRANSPORT";

bool mpi_reads_device_memory() {
  const ScopedVariable automatic(variable, nullptr);
  return Archive().transport().mode == Transport::direct;
}

TEST(Transport, FollowsWhatMpiReports) {
  const ScopedVariable automatic(variable, "auto");
  const haloark::TransportChoice choice = Halo(exec(), uneven_grid(), 1).transport();
  if (on_host()) {
    EXPECT_TRUE(choice.text().starts_with("direct (the buffers are in host memory"))
        << choice.text();
  } else if (shim().role == MpiRole::host_only) {
    EXPECT_EQ(choice.text(), "staged (MPI reports no CUDA support)");
  } else if (shim().role == MpiRole::gpu_aware) {
    EXPECT_EQ(choice.text(), "direct (MPI reports CUDA support)");
  } else {
    EXPECT_NE(choice.reason.find("MPI"), std::string::npos);
  }
}

TEST(Transport, ExaminesMpiOnceAndNeverForHostMemory) {
  const ScopedVariable automatic(variable, nullptr);
  const std::string first = Archive().transport().text();
  const int asked = shim().version_queries;
  EXPECT_EQ(Archive().transport().text(), first);
  EXPECT_EQ(Halo(exec(), uneven_grid(), 1).transport().mode, Archive().transport().mode);
  EXPECT_EQ(shim().version_queries, asked);
  EXPECT_TRUE(!on_host() || first == "direct (the buffers are in host memory)") << first;
}

TEST(Transport, TheOptionOverridesTheVariableWhichOverridesMpi) {
  const auto grid = uneven_grid();
  const ScopedVariable staged(variable, "staged");
  EXPECT_EQ(Halo(exec(), grid, 1).transport().text(), "staged (set by HALOARK_TRANSPORT)");
  EXPECT_EQ(Halo(exec(), grid, 1, {.transport = {Transport::direct}}).transport().text(),
            "direct (set in the options)");
  const ScopedVariable direct(variable, "direct");
  EXPECT_EQ(Migration(exec(), grid, {{}, {1, 1, 1}}).transport().mode, Transport::direct);
  EXPECT_EQ(Archive().transport({Transport::staged}).mode, Transport::staged);
}

TEST(Transport, ABadValueOnOneRankIsAnErrorOnAll) {
  const auto grid = uneven_grid();
  const ScopedVariable bad(variable, is_last_rank() ? "fast" : nullptr);
  EXPECT_REFUSED(Halo(exec(), grid, 1), "HALOARK_TRANSPORT", "\"fast\"", "auto, staged or direct");
  EXPECT_REFUSED(Migration(exec(), grid, {{}, {1, 1, 1}}), "\"fast\"");
}

TEST(Transport, AllRanksStageIfOneDoes) {
  const auto grid = uneven_grid();
  const ScopedVariable mixed(variable, is_last_rank() ? "staged" : "direct");
  Halo halo(exec(), grid, 1, {.transport = {.max_message_bytes = std::size_t{100} + rank()}});
  EXPECT_EQ(halo.transport().mode, Transport::staged);
  const NumberedField<double, 3> field(grid, halo.ghosted());
  halo.fill(field.array);
  EXPECT_TRUE(field.is_filled());
}

TEST(Transport, OnlyDirectGivesMpiTheArchivesOwnBytes) {
  for (const Transport mode : {Transport::staged, Transport::direct}) {
    if (mode == Transport::direct && !mpi_reads_device_memory()) continue;
    Archive outgoing;
    Archive incoming;
    const auto source = array_of("source", noise(999, 1));
    outgoing.serialize(exec(), source, 999);
    auto sending = outgoing.start_send(exec(), MPI_COMM_WORLD, next_rank(), 0, {mode});
    EXPECT_EQ(shim().last_send_buffer == outgoing.data(), mode == Transport::direct);
    incoming.receive(exec(), MPI_COMM_WORLD, previous_rank(), 0, {Transport::staged});
    EXPECT_EQ(contents(incoming), noise(999, 1));
  }
}

TEST(Transport, StagedAndSplitMessagesGiveTheSameBits) {
  const auto grid = uneven_grid();
  const auto run = [&](const haloark::TransportOptions& options) {
    Halo halo(exec(), grid, 1, {.transport = options});
    Migration migration(exec(), grid, {{}, {1, 1, 1}}, {.transport = options});
    std::vector<double> values;
    for (std::int64_t i = 0; i < halo.ghosted().size(); ++i)
      values.push_back(fraction(i, rank()) / 3);
    const auto field = Array<double>("field", extents_of(halo.ghosted())).assign(values);
    Swarm swarm(40 * rank(), 40, scattered);
    shim().longest_send = 0;
    halo.accumulate(field);
    halo.fill(field);
    EXPECT_LE(shim().longest_send, options.max_message_bytes);
    swarm.migrate(migration);
    return std::pair(field.bytes(), swarm.numbers());
  };
  const Transport best = mpi_reads_device_memory() ? Transport::direct : Transport::staged;
  const auto expected = run({best});
  EXPECT_EQ(run({Transport::staged}), expected);
  EXPECT_EQ(run({Transport::staged, 7}), expected);
  EXPECT_EQ(run({best, 7}), expected);
}

void expect_staged_parts(std::size_t bytes, int parts) {
  Archive outgoing;
  outgoing.resize(exec(), bytes);
  platform().write(outgoing.data(), noise(bytes, rank()));
  const int sends = shim().sends;
  haloark::Pending<> sending;
  const Costs costs = platform().measure([&] {
    sending = outgoing.start_send(exec(), MPI_COMM_WORLD, next_rank(), 0, {Transport::staged});
  });
  EXPECT_EQ(shim().sends - sends, 1 + parts);
  EXPECT_TRUE(on_host() || costs.fences == parts) << costs.fences;
  Archive incoming;
  incoming.receive(exec(), MPI_COMM_WORLD, previous_rank(), 0, {Transport::staged});
  EXPECT_TRUE(contents(incoming) == noise(bytes, previous_rank()));
}

TEST(Transport, FromAMegabyteOnAStagedMessageLeavesInPartsWhileTheRestIsCopied) {
  expect_staged_parts((1 << 20) - 1, 1);
  expect_staged_parts(1 << 20, 4);
  expect_staged_parts(17 << 20, 5);
}

TEST(Transport, AStagedExchangeOfAMegabyteOverlapsItsCopiesToo) {
  NEEDS_RANKS(2);
  const auto grid = haloark::Decomposition<2>::uniform(MPI_COMM_WORLD, {2 * ranks(), 70'000},
                                                       {true, false}, {0, 1});
  Halo halo(exec(), grid, 1, {.transport = {Transport::staged}});
  const NumberedField<double, 2> field(grid, halo.ghosted());
  const Costs costs = platform().measure([&] { halo.fill(field.array); });
  EXPECT_TRUE(field.is_filled());
  EXPECT_TRUE(costs.downloads != 1 && costs.uploads != 1)
      << costs.downloads << ' ' << costs.uploads;
}

}  // namespace
