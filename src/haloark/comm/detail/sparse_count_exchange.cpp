#include "haloark/comm/detail/sparse_count_exchange.hpp"

#include <algorithm>

namespace haloark::detail {

std::optional<int> receive_words(const Communicator& comm, int source, int tag,
                                 std::vector<std::int64_t>& words) {
  int arrived = 0;
  MPI_Status status;
  check_mpi(MPI_Iprobe(source, tag, comm.handle(), &arrived, &status), "MPI_Iprobe");
  if (arrived == 0) return std::nullopt;
  int count = 0;
  MPI_Get_count(&status, MPI_INT64_T, &count);
  words.resize(words.size() + count);
  check_mpi(MPI_Recv(std::span(words).last(count).data(), count, MPI_INT64_T, status.MPI_SOURCE,
                     tag, comm.handle(), MPI_STATUS_IGNORE),
            "MPI_Recv");
  return status.MPI_SOURCE;
}

const CountTable& SparseCountExchange::run(const Communicator& comm, const CountTable& outgoing,
                                           StallWarning warning) {
  const std::size_t width = outgoing.width();
  words_.clear();
  senders_.clear();
  requests_.resize(outgoing.ranks().size());
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    check_mpi(MPI_Issend(outgoing.row(i).data(), static_cast<int>(width), MPI_INT64_T,
                         outgoing.ranks()[i], count_tag, comm.handle(), &requests_[i]),
              "MPI_Issend");
  }
  const auto receive_until_done = [&] {
    for (int done = 0; done == 0; warning.waiting_for(MPI_ANY_SOURCE)) {
      const std::size_t first = words_.size();
      const std::optional<int> sender = receive_words(comm, MPI_ANY_SOURCE, count_tag, words_);
      if (sender && words_.size() == first + width) senders_.emplace_back(*sender, first);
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

  std::ranges::sort(senders_);
  incoming_.reset(width);
  for (const auto& [rank, first] : senders_)
    std::ranges::copy(std::span(words_).subspan(first, width), incoming_.add(rank).begin());
  return incoming_;
}

}  // namespace haloark::detail
