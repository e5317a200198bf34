// The simulated device catches what it is there to catch.
#include <mpi.h>

#include "support/array.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"

namespace {

using namespace support;

TEST(HarnessDeathTest, TheHostCannotReadDeviceMemory) {
  const auto array = array_of("array", counting<char>(4));
  fence();
  const volatile std::byte* const data = array.descriptor().data;
  EXPECT_DEATH(static_cast<void>(*data), "");
}

TEST(HarnessDeathTest, ABufferCannotBeFreedUnderAQueuedKernel) {
  if (has_mode("eager")) GTEST_SKIP() << "nothing is queued";
  const auto array = array_of("array", counting<int>(4));
  const auto free_early = [&] {
    Archive().serialize(exec(), array, 4);
    fence();
  };
  EXPECT_DEATH(free_early(), "");
}

TEST(HarnessDeathTest, AHostOnlyMpiTakesNoDevicePointer) {
  if (shim().role != MpiRole::host_only) GTEST_SKIP() << "this MPI is GPU-aware";
  const auto send_directly = [] {
    MPI_Init(nullptr, nullptr);
    Archive archive;
    archive.resize(8);
    archive.send(MPI_COMM_SELF, 0, 0, {haloark::Transport::direct});
  };
  EXPECT_DEATH(send_directly(), "host-only MPI");
}

}  // namespace
