// A message of counts starts with the signature. That of a failure starts with -1, and has a word
// for each character.
#include "haloark/comm/detail/neighbor_agreement.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

template <class Take>
void NeighborAgreement::swap(const Communicator& comm, std::span<const int> neighbours,
                             StallWarning& warning, const Take& take) {
  requests_.resize(neighbours.size());
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    const std::size_t words = outbox_.size() / neighbours.size();
    check_mpi(MPI_Isend(&outbox_[i * words], static_cast<int>(words), MPI_INT64_T, neighbours[i],
                        swap_tag, comm.handle(), &requests_[i]),
              "MPI_Isend");
  }
  for (const int rank : neighbours) {
    inbox_.clear();
    while (!receive_words(comm, rank, swap_tag, inbox_)) warning.waiting_for(rank);
    take(rank, std::span<const std::int64_t>(inbox_));
  }
  wait_for(requests_);
}

const CountTable& NeighborAgreement::swap_counts(const Communicator& comm,
                                                 std::span<const int> neighbours,
                                                 const CountTable& outgoing,
                                                 const std::optional<std::string>& failure,
                                                 std::uint64_t signature, StallWarning warning) {
  constexpr std::int64_t failed = -1;
  const auto print = static_cast<std::int64_t>(signature >> 1U);
  outbox_.clear();
  for (std::size_t next = 0; const int rank : neighbours) {
    outbox_.push_back(failure ? failed : print);
    if (failure) {
      outbox_.insert(outbox_.end(), failure->begin(), failure->end());
    } else if (next < outgoing.ranks().size() && outgoing.ranks()[next] == rank) {
      const auto counts = outgoing.row(next++);
      outbox_.insert(outbox_.end(), counts.begin(), counts.end());
    } else {
      outbox_.resize(outbox_.size() + outgoing.width());
    }
  }
  incoming_.reset(outgoing.width());
  failure_.reset();
  dissenter_.reset();
  swap(comm, neighbours, warning, [&](int rank, std::span<const std::int64_t> words) {
    const auto rest = words.subspan(1);
    if (words.front() == failed) {
      if (!failure_)
        failure_ = concat(std::string(rest.begin(), rest.end()), " (on rank ", rank, ')');
    } else if (words.front() != print || rest.size() != outgoing.width()) {
      if (!dissenter_) dissenter_ = rank;
    } else if (std::ranges::count(rest, 0) < std::ssize(rest)) {
      std::ranges::copy(rest, incoming_.add(rank).begin());
    }
  });
  return incoming_;
}

std::span<const int> NeighborAgreement::swap_readiness(const Communicator& comm,
                                                       std::span<const int> neighbours, bool ready,
                                                       StallWarning warning) {
  outbox_.assign(neighbours.size(), ready ? 1 : 0);
  unready_.clear();
  swap(comm, neighbours, warning, [&](int rank, std::span<const std::int64_t> words) {
    if (words.front() == 0) unready_.push_back(rank);
  });
  return unready_;
}

}  // namespace haloark::detail
