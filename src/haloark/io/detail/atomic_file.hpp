#pragma once

#include <filesystem>
#include <optional>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/io/detail/replacement.hpp"
#include "haloark/io/detail/shared_file.hpp"

namespace haloark::detail {

/// A file that all ranks write under a temporary name. It takes its real name only once it is whole
/// and durable; until then, whatever has that name is untouched.
class AtomicFile {
 public:
  /// Collective.
  AtomicFile(const Communicator& comm, const std::filesystem::path& path, const Hints& hints);

  const File& file() const { return file_.file(); }
  const std::filesystem::path& temporary_path() const { return file_.path(); }
  /// Whether any rank reaches the file through NFS.
  bool is_shared_by_nfs() const { return is_shared_by_nfs_; }

  /// Collective.
  void commit(Sync sync = Sync::yes);

 private:
  const Communicator& comm_;
  std::optional<Replacement> replacement_;  // on rank 0
  SharedFile file_;
  bool is_shared_by_nfs_ = false;
};

}  // namespace haloark::detail
