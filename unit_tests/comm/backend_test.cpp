// A back end takes one file. This one has kernels pack into pinned memory, and sends the header in
// front of the bytes, so it needs none of the MPI back end's tricks with tags and lengths.
#include "haloark/comm/detail/backend.hpp"

#include <cstring>

#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace backend_test {

using namespace support;
using namespace haloark::detail;

int messages_carried = 0;

class InlineHeaderBackend final : public Backend {
 public:
  explicit InlineHeaderBackend(MPI_Comm comm) : comm_(comm) {}

  bool accepts(const Message& /*message*/, const Message* /*reply*/) const override { return true; }

  void prepare(const Executor& executor) override {
    executor.fence();  // the last unpack reads the buffers
    buffers_.clear();
    for (auto* const messages : {&sends, &receives}) {
      for (Message& message : *messages) {
        message.data =
            buffers_.emplace_back(executor, executor.staging_memory(), header_bytes + message.bytes)
                .data() +
            header_bytes;
      }
    }
  }

  void post(const Executor& /*executor*/) override {
    received_ = 0;
    requests_.clear();
    for (const Message& message : sends) {
      std::memcpy(message.data - header_bytes, &message.header, sizeof message.header);
      MPI_Isend(message.data - header_bytes, static_cast<int>(header_bytes + message.bytes),
                MPI_BYTE, message.rank, tag, comm_, &requests_.emplace_back());
      ++messages_carried;
    }
  }

  bool poll(const Executor& /*executor*/, Wait wait, StallWarning& warning) override {
    while (!is_over()) {
      if (wait == Wait::no) return false;
      warning.waiting_for(MPI_ANY_SOURCE);
    }
    return true;
  }

  bool is_over() override {
    while (received_ < receives.size() && try_to_receive(receives[received_])) ++received_;
    int sent = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &sent, MPI_STATUSES_IGNORE);
    return sent != 0 && received_ == receives.size();
  }

 private:
  static constexpr std::size_t header_bytes = round_up(sizeof(MessageHeader), 16);
  static constexpr int tag = 7;

  bool try_to_receive(Message& message) {
    int count = 0;
    MPI_Status status;
    MPI_Iprobe(message.rank, tag, comm_, &count, &status);
    if (count == 0) return false;
    MPI_Get_count(&status, MPI_BYTE, &count);
    std::vector<std::byte> bytes(count);
    MPI_Recv(bytes.data(), count, MPI_BYTE, message.rank, tag, comm_, MPI_STATUS_IGNORE);
    const std::uint64_t expected = message.header.signature;
    std::memcpy(static_cast<void*>(&message.header), bytes.data(), sizeof message.header);
    if (bytes.size() == header_bytes + message.bytes) {
      std::copy(bytes.begin() + header_bytes, bytes.end(), message.data);
    } else {
      message.header.signature = ~expected;
    }
    return true;
  }

  MPI_Comm comm_;
  std::vector<Buffer> buffers_;
  std::vector<MPI_Request> requests_;
  std::size_t received_ = 0;
};

class AddedBackend : public testing::Test {
 protected:
  void SetUp() override {
    messages_carried = 0;
    backend_factories().insert(backend_factories().begin(),
                               [](const Executor& /*executor*/, const Communicator& comm,
                                  Protocol /*protocol*/, std::span<const int> /*neighbours*/,
                                  TransportConfig& /*config*/) -> std::unique_ptr<Backend> {
                                 return std::make_unique<InlineHeaderBackend>(comm.handle());
                               });
  }

  void TearDown() override {
    backend_factories().erase(backend_factories().begin());
    EXPECT_TRUE(IsSkipped() || (messages_carried > 0) == (ranks() > 1));
  }

  const haloark::Decomposition<3> grid = uneven_grid();
};

TEST_F(AddedBackend, CarriesHalosBetweenRanksOfOtherLayouts) {
  haloark::Halo halo(exec(), grid, 2);
  for (const std::int64_t offset : {0, 1000, 2000}) {
    const NumberedField<int, 3> field(grid, halo.ghosted(),
                                      rank() % 2 == 0 ? Layout::left : Layout::right, offset);
    halo.fill(field.array);
    EXPECT_TRUE(field.is_filled());
  }
}

TEST_F(AddedBackend, CarriesParticles) {
  haloark::Migration migration(exec(), grid, unit_cube);
  Swarm swarm(500 * rank(), 500, scattered);
  swarm.migrate(migration);
  EXPECT_TRUE(swarm.is_complete(500 * ranks()));
  EXPECT_EQ(swarm.migrate(migration).sent, 0);
}

TEST_F(AddedBackend, CarriesErrors) {
  NEEDS_RANKS(2);
  const auto ring =
      haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {ranks()}, haloark::periodic);
  haloark::Halo halo(exec(), ring, 1);
  const Array<int> field("field", {rank() == 0 ? 2 : 3});
  if (rank() > 1 && !is_last_rank()) {
    halo.fill(field);
  } else {
    EXPECT_REFUSED(halo.fill(field), rank() == 0 ? "must be 3" : "failed on rank 0");
  }
}

}  // namespace backend_test
