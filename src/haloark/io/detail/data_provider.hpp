#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/comm/detail/communicator.hpp"
#include "haloark/io/detail/entry.hpp"

namespace haloark::detail {

/// What is to be written, as every format takes it. The catalogue is the same on all ranks, and
/// their parts cover each record exactly once. Ranges and writers rise with the rank.
class DataProvider {
 public:
  static constexpr std::int64_t all_components = -1;

  struct Part {
    int writer = 0;
    Tile tile;  // in the order that is cheapest to fetch
  };

  DataProvider() = default;
  DataProvider(const DataProvider&) = delete;
  DataProvider& operator=(const DataProvider&) = delete;
  virtual ~DataProvider() = default;

  /// The bytes of a tile of one part, in host memory. They are put at `into` if that is given, and
  /// otherwise last until the next call.
  virtual std::span<const std::byte> fetch(std::size_t record, const Tile& tile,
                                           std::int64_t component, std::byte* into) = 0;

  struct RecordTile {
    std::size_t record = 0;
    Tile tile;
  };
  /// Appends whole tiles to bytes in pinned memory, with one fence at most.
  virtual void fetch_all(std::span<const RecordTile> tiles, ArchiveCore& pinned);

  /// The writers whose parts of a checkpoint this rank has: the first, and the end.
  std::pair<int, int> writers_of(const Communicator& comm) const {
    return {share_start(catalogue.writers, comm.size(), comm.rank()),
            share_start(catalogue.writers, comm.size(), comm.rank() + 1)};
  }

  Catalogue catalogue;
  std::uint64_t signature = 0;           // of the values, which tell one step from another
  std::vector<std::vector<Part>> parts;  // this rank's, by record; none is empty
};

/// Collective. Where each writer's range of a record starts, and then its end.
std::vector<std::int64_t> writer_starts(const Communicator& comm, const DataProvider& provider,
                                        std::size_t record);

}  // namespace haloark::detail
