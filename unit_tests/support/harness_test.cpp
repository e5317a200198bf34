// The simulated device catches what it is there to catch.
#include <mpi.h>
#include <unistd.h>

#include "haloark/archive/detail/copy_batch.hpp"
#include "support/array.hpp"
#include "support/mpi_shim.hpp"
#include "support/platform.hpp"

namespace {

using namespace support;
using namespace haloark::detail;

const Executor& device() {
  static const haloark::Execution instance = exec();
  return instance.executor();
}

TEST(Harness, CountsWhatCrossesBetweenHostAndDevice) {
  const Buffer on_device(device(), device().memory(), 10'000);
  const Buffer pinned(device(), device().staging_memory(), 48);
  std::vector<std::byte> pageable(10'000);
  const Costs costs = platform().measure([&] {
    device().upload(on_device.data(), pinned.data(), 40);
    device().upload(on_device.data(), pageable.data(), 300);
    device().fence();
    device().download(pinned.data(), on_device.data(), 7);
    device().download(pageable.data(), on_device.data(), 9000);
    device().fence();
  });
  EXPECT_EQ(costs.uploaded_bytes, 340);
  EXPECT_EQ(costs.downloaded_bytes, 9007);
  EXPECT_EQ(costs.pageable_copies, 2);
  EXPECT_EQ(costs.pinned_bytes_written, 0);
}

TEST(Harness, CountsAKernelsWritesToPinnedMemoryEvenIfTheyChangeNothing) {
  constexpr std::int64_t bytes = 100'000;
  const Buffer on_device(device(), device().memory(), bytes);
  const Buffer pinned(device(), device().staging_memory(), bytes);
  const auto written = [](const Buffer& to, const Buffer& from, std::int64_t count) {
    const auto copy = [&] {
      launch(device(), Label::copy, byte_copy(to.data(), from.data(), count));
      device().fence();
    };
    return platform().measure(copy).pinned_bytes_written;
  };
  EXPECT_EQ(written(pinned, on_device, bytes), bytes);
  EXPECT_EQ(written(pinned, on_device, bytes), bytes);
  EXPECT_EQ(written(pinned, on_device, 8), bytes % sysconf(_SC_PAGESIZE));
  EXPECT_EQ(written(on_device, pinned, bytes), 0);
}

TEST(HarnessDeathTest, TheHostCannotReadDeviceMemory) {
  const auto array = array_of("array", counting<char>(4));
  fence();
  const volatile std::byte* const data = array.strided().data;
  EXPECT_DEATH(static_cast<void>(*data), "");
}

TEST(HarnessDeathTest, ABufferCannotBeFreedUnderAQueuedKernel) {
  if (has_mode("eager")) GTEST_SKIP() << "nothing is queued";
  const auto array = array_of("array", counting<int>(4));
  const auto free_early = [&] {
    Buffer buffer(device(), device().memory(), 16);
    launch(device(), Label::copy, byte_copy(buffer.data(), array.strided().data, 16));
    buffer = {};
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
