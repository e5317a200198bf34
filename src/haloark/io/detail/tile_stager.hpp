#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/core/detail/box_tree.hpp"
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

  /// The same in three steps, so that many tiles share one fence: `expect` each, `queue` each, and
  /// `finish`.
  void expect(const LocalRecord& local, const Tile& tile);
  void queue(const LocalRecord& local, const Tile& tile, std::int64_t component, ArchiveCore& into);
  void finish();

  /// Where to put a tile that is read.
  std::byte* place(const LocalRecord& local, const Tile& tile, std::int64_t component);
  /// The rows between a host View's ghosts, if the tile lies in them and they are long. Otherwise
  /// none.
  std::vector<std::span<std::byte>> rows_in_place(const LocalRecord& local, const Tile& tile) const;
  /// Gives each patch what it wants of the tile that was placed last.
  void unpack(const LocalRecord& local, const Tile& tile, std::int64_t component);

 private:
  /// Visits each patch that meets the box, with what they have in common.
  template <class Visit>
  void for_each_patch(const LocalRecord& local, const Box3& box, const Visit& visit) const;
  bool host_reads(const LocalRecord& local) const;
  /// Null unless the host reads it, and it alone meets the box and has all of it.
  const Patch* only_patch(const LocalRecord& local, const Box3& box) const;
  /// Where the caller's own memory has the tile's bytes, if it has them so, and only once.
  std::byte* in_place(const LocalRecord& local, const Tile& tile, std::int64_t component) const;
  void transfer(Direction direction, ArchiveCore& archive, const LocalRecord& local,
                const Tile& tile, std::int64_t component) const;

  const Executor& executor_;
  ArchiveCore on_host_;
  ArchiveCore on_device_;
  std::size_t longest_expected_ = 0;
  bool is_downloading_ = false;
  /// Of fields' patches, which no longer change once their tiles move.
  mutable std::map<const LocalRecord*, BoxTree<3>> trees_;
};

}  // namespace haloark::detail
