#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "haloark/comm/communicator.hpp"

// Collectives on lists of trivially copyable host records. They cost O(ranks), so they are for
// planning only. A rank can send and receive up to 2^31 - 1 records.
namespace haloark::detail {

/// Makes room for the records that will arrive, and says where.
using Landing = std::function<void*(std::size_t records)>;

void gather_records(const Communicator& comm, const void* own, std::size_t count,
                    std::size_t record_bytes, bool everywhere, const Landing& landing);
void deal_records(const Communicator& comm, const void* own, std::span<const std::size_t> counts,
                  std::size_t record_bytes, const Landing& landing);

template <class Record>
Landing landing_in(std::vector<Record>& records) {
  return [&records](std::size_t count) {
    records.resize(count);
    return records.data();
  };
}

/// Every rank's records, by rank.
template <class Record>
std::vector<Record> gather_everywhere(const Communicator& comm, const std::vector<Record>& own) {
  std::vector<Record> all;
  gather_records(comm, own.data(), own.size(), sizeof(Record), true, landing_in(all));
  return all;
}

/// The same on rank 0, and nothing elsewhere.
template <class Record>
std::vector<Record> gather_on_first(const Communicator& comm, const std::vector<Record>& own) {
  std::vector<Record> all;
  gather_records(comm, own.data(), own.size(), sizeof(Record), false, landing_in(all));
  return all;
}

/// Sends list r to rank r, and gives what arrives, by rank.
template <class Record>
std::vector<Record> deal(const Communicator& comm, const std::vector<std::vector<Record>>& lists) {
  std::vector<Record> outgoing;
  std::vector<std::size_t> counts;
  for (const std::vector<Record>& list : lists) {
    outgoing.insert(outgoing.end(), list.begin(), list.end());
    counts.push_back(list.size());
  }
  std::vector<Record> incoming;
  deal_records(comm, outgoing.data(), counts, sizeof(Record), landing_in(incoming));
  return incoming;
}

}  // namespace haloark::detail
