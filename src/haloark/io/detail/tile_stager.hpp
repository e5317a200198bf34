#pragma once

#include <cstddef>
#include <span>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/io/detail/local_record.hpp"

namespace haloark::detail {

/// The Archives through which tiles stream between the caller's data and host memory. A tile holds
/// one component of a record's elements, or with DataProvider::all_components the whole of them.
class TileStager {
 public:
  explicit TileStager(const Executor& executor) : executor_(executor) {}

  /// The bytes of a tile that lies in one patch, as DataProvider::fetch gives them.
  std::span<const std::byte> pack(const LocalRecord& local, const Tile& tile,
                                  std::int64_t component, std::byte* into);

  /// Where to put a tile that is read.
  std::byte* place(const LocalRecord& local, const Tile& tile, std::int64_t component);
  /// Gives each patch what it wants of the tile that was placed last.
  void unpack(const LocalRecord& local, const Tile& tile, std::int64_t component);

 private:
  bool host_reads(const LocalRecord& local) const;
  /// Where the caller's own memory has the tile's bytes, if it has them so, and only once.
  std::byte* in_place(const LocalRecord& local, const Tile& tile, std::int64_t component) const;
  void transfer(Direction direction, ArchiveCore& archive, const LocalRecord& local,
                const Tile& tile, std::int64_t component) const;

  const Executor& executor_;
  ArchiveCore on_host_;
  ArchiveCore on_device_;
};

}  // namespace haloark::detail
