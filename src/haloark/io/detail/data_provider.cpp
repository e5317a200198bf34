#include "haloark/io/detail/data_provider.hpp"

#include <numeric>

#include "haloark/comm/detail/sums.hpp"

namespace haloark::detail {

void DataProvider::fetch_all(std::span<const RecordTile> tiles, ArchiveCore& pinned) {
  for (const auto& [record, tile] : tiles) {
    const std::size_t bytes = tile.box.size() * catalogue.entries[record].element.bytes();
    fetch(record, tile, all_components, pinned.advance(Direction::pack, bytes));
  }
}

std::vector<std::int64_t> writer_starts(const Communicator& comm, const DataProvider& provider,
                                        std::size_t record) {
  std::vector<std::int64_t> starts(provider.catalogue.writers + 1);
  for (const DataProvider::Part& part : provider.parts[record])
    starts[part.writer + 1] += part.tile.box.size();
  reduce(comm, starts, MPI_SUM);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

}  // namespace haloark::detail
