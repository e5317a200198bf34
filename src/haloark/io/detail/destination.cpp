#include "haloark/io/detail/destination.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <system_error>
#include <vector>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

/// Without its list, a file's group would get the rights that the list's mask shows in the mode.
void inherit_access_list([[maybe_unused]] const fs::path& fresh,
                         [[maybe_unused]] const fs::path& old) {
#ifdef __linux__
  constexpr const char* key = "system.posix_acl_access";
  std::vector<char> list(1U << 16U);  // the most that Linux allows
  const ssize_t bytes = ::getxattr(old.c_str(), key, list.data(), list.size());
  if (bytes > 0) {
    ::setxattr(fresh.c_str(), key, list.data(), bytes, 0);
  } else if (errno == ENODATA) {
    ::removexattr(fresh.c_str(), key);  // one that the folder has handed down
  }
#endif
}

bool has_iteration_mark(const std::string& name) {
  for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
    const std::size_t after = name.find_first_not_of("0123456789", at + 1);
    if (after != std::string::npos && name[after] == 'T') return true;
  }
  return false;
}

}  // namespace

void check_names_a_file(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status)))
    fail("cannot create ", path, ": it must name a file, not a folder or a device");
}

fs::path past_links(const fs::path& path) {
  // The kernel refuses here a loop of links, and a link that it does not let us follow.
  std::error_code error;
  if (!fs::status_known(fs::status(path, error))) {
    fail("cannot create ", path, ": ", error.message());
  }
  fs::path reached = fs::absolute(path);
  for (;; reached = reached.parent_path() / fs::read_symlink(reached)) {
    if (!reached.has_filename()) reached = reached.parent_path();
    if (!fs::is_symlink(reached, error)) return reached;
  }
}

fs::path destination_of(const fs::path& path) {
  // Every step would replace the same file.
  if (has_iteration_mark(path.filename())) {
    fail("cannot save ", path,
         ": only openPMD puts an iteration for %T; choose that format, or another name");
  }
  fs::path reached = past_links(path);
  if (is_read_only(reached)) {
    fail("cannot save ", path, ": it is read-only; make it writable, or remove it");
  }
  return reached;
}

bool is_read_only(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return false;
  return (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 ||
         (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES);
}

// Some file systems have no owners or modes, which is no reason to lose a save.
void inherit_access(const fs::path& fresh, const fs::path& old) {
  struct stat model{};
  if (::stat(old.c_str(), &model) != 0) return;
  // We may become its owner, and the other ranks have yet to open it.
  mode_t mode = (model.st_mode & (S_ISGID | 0777U)) | S_IRUSR | S_IWUSR;
  std::error_code ignored;
  const bool is_folder = fs::is_directory(fresh, ignored);
  if (is_folder && !S_ISDIR(model.st_mode)) mode |= (mode & 0444U) >> 2U;
  if (!is_folder && S_ISDIR(model.st_mode)) mode &= 0666U;

  const bool has_group = ::chown(fresh.c_str(), model.st_uid, model.st_gid) == 0 ||
                         ::chown(fresh.c_str(), static_cast<uid_t>(-1), model.st_gid) == 0;
  if (has_group) {
    inherit_access_list(fresh, old);
  } else {
    mode = (mode & ~mode_t{S_IRWXG}) | ((mode & S_IRWXO) << 3U);  // ours was among the others
  }
  ::chmod(fresh.c_str(), mode);
}

}  // namespace haloark::detail
