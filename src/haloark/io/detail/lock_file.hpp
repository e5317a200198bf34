#pragma once

#include <filesystem>

#include "haloark/io/detail/file.hpp"

namespace haloark::detail {

/// An empty file whose lock shows other jobs that this one is alive. It is removed at the end. If
/// the process is killed the lock ends with it, and the next to ask takes the file over.
class LockFile {
 public:
  /// It does not wait. Messages call the file `name`.
  LockFile(std::filesystem::path path, const std::filesystem::path& name);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  File::Lock lock() const { return lock_; }
  /// False if another holds it, or if it has been removed.
  bool is_ours() const { return lock_ != File::Lock::held_by_another && file_.is_at(path_); }

 private:
  std::filesystem::path path_;
  File file_;
  File::Lock lock_ = File::Lock::unsupported;
};

}  // namespace haloark::detail
