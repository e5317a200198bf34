#include "haloark/io/detail/lock_file.hpp"

#include <system_error>

namespace haloark::detail {

LockFile::LockFile(std::filesystem::path path, const std::filesystem::path& name)
    : path_(std::move(path)) {
  // Its last holder may remove it between our opening and our locking.
  constexpr int most_tries = 10;
  for (int tries = 0; tries < most_tries; ++tries) {
    file_ = File(path_, File::Mode::write_or_create, name);
    lock_ = file_.try_lock();
    if (lock_ != File::Lock::taken || is_ours()) break;
  }
  // Locking needs the right to write, and the next job may be that of another user of the folder.
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::perms writers = fs::status(path_.parent_path(), error).permissions() &
                            (fs::perms::group_write | fs::perms::others_write);
  if (!error) fs::permissions(path_, writers, fs::perm_options::add, error);
}

LockFile::~LockFile() {
  std::error_code ignored;
  if (is_ours()) std::filesystem::remove(path_, ignored);
}

}  // namespace haloark::detail
