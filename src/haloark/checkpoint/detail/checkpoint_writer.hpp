#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/detail/part_group.hpp"
#include "haloark/checkpoint/detail/save_plan.hpp"
#include "haloark/io/detail/replacement.hpp"
#include "haloark/io/detail/shared_file.hpp"

namespace haloark::detail {

enum class Timing : bool { foreground, background };

struct SaveTarget {
  std::filesystem::path path;
  std::filesystem::path predecessor = path;  // on rank 0, as `tag_after` takes it
};

/// A checkpoint under its temporary name. It is whole once every rank has written its share, in one
/// of two ways. All that is left for `commit` is the name, so a later job can do that instead.
class CheckpointWriter {
 public:
  /// Collective.
  CheckpointWriter(const Communicator& comm, const SaveTarget& target, const Checkpoint& format,
                   DataProvider& provider, Timing timing);

  /// All ranks call it, and it throws on those that fail.
  void write(DataProvider& provider);

  /// The size of this rank's pieces.
  std::size_t bytes() const { return plan_->piece_bytes(); }
  void copy_aside(DataProvider& provider, ArchiveCore& copy) const;
  /// Reads the pieces back from the copy. It needs nothing of MPI's, the caller's or the device's,
  /// so another thread can do it.
  void write_copy(ArchiveCore copy);

  /// Collective.
  void commit();
  /// Instead, leaves what has been written for `recover`.
  void abandon();

 private:
  using Source = std::function<std::span<const std::byte>(const StoredPiece&)>;

  void plan(const Checkpoint& format, DataProvider& provider);
  void create_files(const SaveTarget& target, const Hints& hints);
  void gather_rows(const std::vector<std::int64_t>& before);
  void write_share(const Source& source);
  void write_compressed(const Source& source);
  void write_index() const;
  const SharedFile& index_file() const { return fields_.parts > 0 ? index_ : part_; }

  const Communicator& comm_;
  bool compresses_;
  std::unique_ptr<PartGroup> group_;
  std::unique_ptr<SavePlan> plan_;
  Catalogue catalogue_;
  std::unique_ptr<IndexLayout> layout_;
  Format2Fields fields_;  // of this rank's part
  std::string json_;      // on rank 0
  /// On one rank of many, the rows of them all.
  std::vector<std::byte> rows_;
  std::uint64_t rows_offset_ = 0;

  std::optional<Replacement> replacement_;  // on rank 0, as are the folders with new names
  std::vector<File> folders_;
  SharedFile part_;
  SharedFile index_;
};

/// Collective. A whole save in the foreground.
void write_checkpoint(const Communicator& comm, const SaveTarget& target, const Checkpoint& format,
                      DataProvider& provider);

}  // namespace haloark::detail
