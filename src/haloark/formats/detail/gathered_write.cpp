#include "haloark/formats/detail/gathered_write.hpp"

#include <algorithm>
#include <vector>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void write_on_first_rank(const Communicator& comm, const Box3& box,
                         std::span<const std::byte> bytes,
                         const std::function<void(const Box3&, const std::byte*)>& write) {
  struct BoxHeader {
    Box3 box;
    std::size_t bytes;
  };
  const std::vector<BoxHeader> headers =
      gather_on_first(comm, std::vector<BoxHeader>{{box, bytes.size()}});
  std::vector<std::byte> inbox;
  comm.run_collectively([&] {
    if (comm.rank() == 0) inbox.resize(std::ranges::max(headers, {}, &BoxHeader::bytes).bytes);
  });

  std::optional<std::string> failure;
  if (comm.rank() != 0 && !bytes.empty()) {
    failure = failure_of([&] {
      check_mpi(
          MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0, 0, comm.handle()),
          "MPI_Send");
    });
  }
  for (int rank = 0; rank < std::ssize(headers); ++rank) {
    const BoxHeader& header = headers[rank];
    if (header.bytes == 0) continue;
    // After a failure the others are still waiting to send.
    const int code = rank == 0 ? MPI_SUCCESS
                               : MPI_Recv(inbox.data(), static_cast<int>(header.bytes), MPI_BYTE,
                                          rank, 0, comm.handle(), MPI_STATUS_IGNORE);
    if (failure) continue;
    failure = failure_of([&] {
      check_mpi(code, "MPI_Recv");
      write(header.box, rank == 0 ? bytes.data() : inbox.data());
    });
  }
  if (failure) fail(*failure);
}

}  // namespace haloark::detail
