#include "haloark/io/supply.hpp"

#include <numeric>

#include "haloark/comm/sums.hpp"

namespace haloark::detail {

std::vector<std::int64_t> writer_starts(const Communicator& comm, const Supply& supply,
                                        std::size_t record) {
  std::vector<std::int64_t> starts(supply.catalogue.writers + 1);
  for (const Supply::Part& part : supply.parts[record])
    starts[part.writer + 1] += part.tile.box.size();
  reduce(comm, starts, MPI_SUM);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

}  // namespace haloark::detail
