// Collectives on lists of trivially copyable host records. A rank can send and receive up to
// 2^31 - 1 of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "haloark/comm/detail/communicator.hpp"

namespace haloark::detail {

struct PeerCount {
  int rank = 0;
  std::int64_t count = 0;
};

/// Makes room for the records that will arrive, and gives its address.
using MakeRoom = std::function<void*(std::size_t records)>;

void swap_bytes(const Communicator& comm, std::span<const PeerCount> peers, const void* own,
                void* theirs, std::size_t record_bytes);
void gather_bytes(const Communicator& comm, const void* own, std::size_t count,
                  std::size_t record_bytes, bool everywhere, const MakeRoom& make_room);
void alltoallv_bytes(const Communicator& comm, std::span<const PeerCount> peers, const void* own,
                     std::size_t record_bytes, const MakeRoom& make_room);

template <class Record>
MakeRoom resizing(std::vector<Record>& records) {
  return [&records](std::size_t count) {
    records.resize(count);
    return records.data();
  };
}

/// Sends each peer its count of the records, in turn, and gives as many from each. Only the peers
/// take part, and each must list this rank with the same count.
template <class Record>
std::vector<Record> swap_with_neighbors(const Communicator& comm, std::span<const PeerCount> peers,
                                        const std::vector<Record>& own) {
  std::vector<Record> theirs(own.size());
  swap_bytes(comm, peers, own.data(), theirs.data(), sizeof(Record));
  return theirs;
}

/// Every rank's records, by rank. This and the next two cost O(ranks), so they are for planning.
template <class Record>
std::vector<Record> gather_everywhere(const Communicator& comm, const std::vector<Record>& own) {
  std::vector<Record> all;
  gather_bytes(comm, own.data(), own.size(), sizeof(Record), true, resizing(all));
  return all;
}

/// The same on rank 0, and nothing elsewhere.
template <class Record>
std::vector<Record> gather_on_first(const Communicator& comm, const std::vector<Record>& own) {
  std::vector<Record> all;
  gather_bytes(comm, own.data(), own.size(), sizeof(Record), false, resizing(all));
  return all;
}

/// Sends list r to rank r, and gives what arrives, by rank.
template <class Record>
std::vector<Record> alltoallv(const Communicator& comm,
                              const std::vector<std::vector<Record>>& lists) {
  std::vector<Record> outgoing;
  std::vector<PeerCount> peers;
  for (int rank = 0; rank < std::ssize(lists); ++rank) {
    outgoing.insert(outgoing.end(), lists[rank].begin(), lists[rank].end());
    if (!lists[rank].empty()) peers.push_back({rank, std::ssize(lists[rank])});
  }
  std::vector<Record> incoming;
  alltoallv_bytes(comm, peers, outgoing.data(), sizeof(Record), resizing(incoming));
  return incoming;
}

}  // namespace haloark::detail
