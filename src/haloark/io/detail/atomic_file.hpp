#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/io/detail/file.hpp"
#include "haloark/io/detail/temporary_name.hpp"
#include "haloark/io/hints.hpp"

namespace haloark::detail {

enum class Sync : bool { no, yes };

/// Gives a finished file or folder its real name, and then clears what killed saves to that name
/// have left. If it fails, whatever had the name still does.
void put_in_place(const std::filesystem::path& finished, const std::filesystem::path& path,
                  Sync sync);

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);

/// A file that all ranks write under a temporary name. It takes its real name only once it is whole
/// and durable; until then, whatever has that name is untouched.
class AtomicFile {
 public:
  /// Collective. With hints, MPI-IO creates the file, since that is when striping is set.
  AtomicFile(const Communicator& comm, const std::filesystem::path& path, const Hints& hints);

  const File& file() const { return file_; }
  const std::filesystem::path& temporary_path() const { return temporary_path_; }

  /// Whether any rank reaches the file through NFS. Linux's client widens
  /// a write to whole pages, and so puts stale bytes over those of another node. Either one rank
  /// writes all, or each writes only what it has declared.
  bool is_shared_by_nfs() const { return is_shared_by_nfs_; }
  /// Declares bytes that this rank will write.
  void declare_own(std::uint64_t offset, std::uint64_t bytes);

  /// Collective. It leaves in place the file of a save that began later.
  void commit(Sync sync = Sync::yes);

 private:
  /// Numbers the process's saves to one path, since one in the background may end after a later
  /// one.
  struct SaveOrder {
    std::atomic<std::uint64_t> started = 0;
    std::atomic<std::uint64_t> in_place = 0;
  };

  const Communicator& comm_;
  std::filesystem::path path_;
  std::filesystem::path temporary_path_;
  std::optional<TemporaryName> temporary_;  // on rank 0
  std::shared_ptr<SaveOrder> turns_;        // on rank 0
  std::uint64_t turn_ = 0;
  File file_;
  bool is_shared_by_nfs_ = false;
  bool writes_through_ = false;
};

}  // namespace haloark::detail
