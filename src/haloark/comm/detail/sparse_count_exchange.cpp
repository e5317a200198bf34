#include "haloark/comm/detail/sparse_count_exchange.hpp"

#include <algorithm>

namespace haloark::detail {

std::span<const PeerCount> SparseCountExchange::run(const Communicator& comm,
                                                    std::span<const PeerCount> outgoing,
                                                    StallWarning warning) {
  incoming_.clear();
  requests_.resize(outgoing.size());
  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    check_mpi(MPI_Issend(&outgoing[i].count, 1, MPI_INT64_T, outgoing[i].rank, count_tag,
                         comm.handle(), &requests_[i]),
              "MPI_Issend");
  }
  const auto receive_until_done = [&] {
    for (int done = 0; done == 0; warning.waiting_for(MPI_ANY_SOURCE)) {
      receive_arrived(comm);
      check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done,
                            MPI_STATUSES_IGNORE),
                "MPI_Testall");
    }
  };
  receive_until_done();
  // A rank joins the barrier once its own counts have been taken, so the barrier ends when all are.
  requests_.resize(1);
  check_mpi(MPI_Ibarrier(comm.handle(), requests_.data()), "MPI_Ibarrier");
  receive_until_done();

  std::ranges::sort(incoming_, {}, &PeerCount::rank);
  return incoming_;
}

void SparseCountExchange::receive_arrived(const Communicator& comm) {
  int arrived = 0;
  MPI_Status status;
  check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, count_tag, comm.handle(), &arrived, &status), "MPI_Iprobe");
  if (arrived == 0) return;
  PeerCount& sender = incoming_.emplace_back(PeerCount{status.MPI_SOURCE});
  check_mpi(MPI_Recv(&sender.count, 1, MPI_INT64_T, sender.rank, count_tag, comm.handle(),
                     MPI_STATUS_IGNORE),
            "MPI_Recv");
}

}  // namespace haloark::detail
