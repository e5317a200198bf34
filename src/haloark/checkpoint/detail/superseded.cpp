#include "haloark/checkpoint/detail/superseded.hpp"

#include <system_error>

#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/replacement.hpp"

namespace haloark::detail {

namespace fs = std::filesystem;

namespace {

void link_or_copy(const fs::path& file, const fs::path& kept) {
  std::error_code error;
  fs::create_hard_link(file, kept, error);
  if (!error) return;
  fs::copy_file(file, kept, error);
  if (error) fail("cannot keep ", file, " in ", kept.parent_path(), ": ", error.message());
  File(kept, File::Mode::read, kept).sync();
}

}  // namespace

SupersededFolder::SupersededFolder(const fs::path& series) {
  for (int number = 1;; ++number) {
    folder_ = series / concat("superseded-", number);
    std::error_code error;
    if (fs::create_directory(folder_, error)) return;
    if (error && error != std::errc::file_exists) {
      fail("cannot create the folder ", folder_, ": ", error.message());
    }
  }
}

void SupersededFolder::keep(const fs::path& file) const {
  std::error_code error;
  // A save would replace what a symbolic link leads to, so that cannot stay.
  if (fs::is_symlink(file, error)) return take(file);
  const fs::path kept = folder_ / file.filename();
  if (!fs::is_directory(file, error)) return link_or_copy(file, kept);
  fs::create_directory(kept, file, error);
  for (const fs::directory_entry& part : fs::directory_iterator(file))
    link_or_copy(part, kept / part.path().filename());
  sync_folder(kept);
}

void SupersededFolder::take(const fs::path& file) const {
  const fs::path taken = folder_ / file.filename();
  std::error_code error;
  if (fs::is_symlink(file, error)) {
    // A relative link now starts from a folder further down.
    fs::create_symlink(".." / fs::read_symlink(file), taken, error);
    if (!error) fs::remove(file, error);
  } else {
    fs::rename(file, taken, error);
  }
  if (error) fail("cannot move ", file, " to ", folder_, ": ", error.message());
}

void SupersededFolder::sync() const {
  sync_folder(folder_);
  sync_folder(folder_.parent_path());
}

}  // namespace haloark::detail
