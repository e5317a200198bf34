#include "haloark/comm/detail/collectives.hpp"

#include <climits>
#include <cstdint>

#include "haloark/comm/detail/sparse_count_exchange.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

/// Calls `collective` with a datatype of that many bytes.
template <class Collective>
void with_record_type(std::size_t bytes, const char* what, const Collective& collective) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  const int code = collective(type);
  MPI_Type_free(&type);
  check_mpi(code, what);
}

/// A count and a start for every rank, as MPI 3 takes them.
struct Displacements {
  void assign(int ranks, std::span<const PeerCount> peers) {
    counts.resize(ranks);
    starts.resize(ranks);
    for (const auto& [rank, count] : peers) {
      if (count > INT_MAX - total)
        fail("a plan cannot have more than ", INT_MAX, " entries on one rank");
      counts[rank] = static_cast<int>(count);
      starts[rank] = static_cast<int>(total);
      total += count;
    }
  }

  std::vector<int> counts;
  std::vector<int> starts;
  std::int64_t total = 0;
};

}  // namespace

void swap_bytes(const Communicator& comm, std::span<const PeerCount> peers, const void* own,
                void* theirs, std::size_t record_bytes) {
  std::vector<MPI_Request> requests(2 * peers.size());
  std::size_t offset = 0;
  for (std::size_t i = 0; i < peers.size(); ++i) {
    const auto bytes = static_cast<int>(peers[i].count * record_bytes);
    check_mpi(MPI_Irecv(static_cast<std::byte*>(theirs) + offset, bytes, MPI_BYTE, peers[i].rank,
                        swap_tag, comm.handle(), &requests[2 * i]),
              "MPI_Irecv");
    check_mpi(MPI_Isend(static_cast<const std::byte*>(own) + offset, bytes, MPI_BYTE, peers[i].rank,
                        swap_tag, comm.handle(), &requests[2 * i + 1]),
              "MPI_Isend");
    offset += bytes;
  }
  wait_for(requests);
}

void gather_bytes(const Communicator& comm, const void* own, std::size_t count,
                  std::size_t record_bytes, bool everywhere, const MakeRoom& make_room) {
  const auto own_count = static_cast<std::int64_t>(count);
  std::vector<std::int64_t> counts(comm.size());
  check_mpi(MPI_Allgather(&own_count, 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, comm.handle()),
            "MPI_Allgather");
  Displacements in;
  void* all = nullptr;
  comm.run_collectively(
      [&] {
        std::vector<PeerCount> peers(counts.size());
        for (int rank = 0; rank < comm.size(); ++rank) peers[rank] = {rank, counts[rank]};
        in.assign(comm.size(), peers);
        if (everywhere || comm.rank() == 0) all = make_room(in.total);
      },
      Met::yes);
  const int mine = in.counts[comm.rank()];
  with_record_type(record_bytes, "gathering a plan", [&](MPI_Datatype type) {
    return everywhere ? MPI_Allgatherv(own, mine, type, all, in.counts.data(), in.starts.data(),
                                       type, comm.handle())
                      : MPI_Gatherv(own, mine, type, all, in.counts.data(), in.starts.data(), type,
                                    0, comm.handle());
  });
}

void alltoallv_bytes(const Communicator& comm, std::span<const PeerCount> peers, const void* own,
                     std::size_t record_bytes, const MakeRoom& make_room) {
  SparseCountExchange counts;
  CountTable outgoing;
  for (const auto& [rank, count] : peers) outgoing.add(rank).front() = count;
  const CountTable& incoming =
      counts.run(comm, outgoing, StallWarning(StallWarning::usual_seconds));
  std::vector<PeerCount> senders;
  for (const int rank : incoming.ranks())
    senders.push_back({rank, incoming.row(senders.size()).front()});
  Displacements out;
  Displacements in;
  void* arrivals = nullptr;
  comm.run_collectively([&] {
    out.assign(comm.size(), peers);
    in.assign(comm.size(), senders);
    arrivals = make_room(in.total);
  });
  with_record_type(record_bytes, "MPI_Alltoallv", [&](MPI_Datatype type) {
    return MPI_Alltoallv(own, out.counts.data(), out.starts.data(), type, arrivals,
                         in.counts.data(), in.starts.data(), type, comm.handle());
  });
}

}  // namespace haloark::detail
