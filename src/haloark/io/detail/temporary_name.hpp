#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "haloark/io/detail/lock_file.hpp"

namespace haloark::detail {

/// A temporary name beside `path`. Whatever has it is removed at the end. Until then a lock tells
/// other jobs that it is in use.
class TemporaryName {
 public:
  explicit TemporaryName(const std::filesystem::path& path);
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  // The lock is on a file of its own, since MPI-IO waits for a lock on all of a file that it writes
  // on NFS.
  std::optional<LockFile> lock_;
};

/// Removes the temporary files that killed jobs have left, of the names that `is_meant`. What
/// cannot be removed stays, and does no harm.
void clear_dead_temporaries(const std::filesystem::path& folder,
                            const std::function<bool(const std::string& name)>& is_meant);
/// The same for one path.
void clear_dead_temporaries(const std::filesystem::path& path);

}  // namespace haloark::detail
