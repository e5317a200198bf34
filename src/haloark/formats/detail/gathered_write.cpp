#include "haloark/formats/detail/gathered_write.hpp"

#include <algorithm>
#include <vector>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void write_on_first_rank(const Communicator& comm, std::span<const std::byte> bytes,
                         const std::function<void(int rank, const std::byte*)>& write) {
  const std::vector<std::size_t> sizes = gather_on_first(comm, std::vector{bytes.size()});
  std::vector<std::byte> inbox;
  comm.run_collectively([&] {
    if (comm.rank() == 0) inbox.resize(std::ranges::max(sizes));
  });

  std::optional<std::string> failure;
  if (comm.rank() != 0 && !bytes.empty()) {
    failure = failure_of([&] {
      check_mpi(
          MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0, 0, comm.handle()),
          "MPI_Send");
    });
  }
  for (int rank = 0; rank < std::ssize(sizes); ++rank) {
    if (sizes[rank] == 0) continue;
    // After a failure the others are still waiting to send.
    const int code = rank == 0 ? MPI_SUCCESS
                               : MPI_Recv(inbox.data(), static_cast<int>(sizes[rank]), MPI_BYTE,
                                          rank, 0, comm.handle(), MPI_STATUS_IGNORE);
    if (failure) continue;
    failure = failure_of([&] {
      check_mpi(code, "MPI_Recv");
      write(rank, rank == 0 ? bytes.data() : inbox.data());
    });
  }
  if (failure) fail(*failure);
}

}  // namespace haloark::detail
