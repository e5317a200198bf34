#include "numbered_files.hpp"

#include <algorithm>
#include <system_error>

#include "ranks.hpp"

namespace alpine {

std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& start,
                                                  const std::string& end) {
  namespace fs = std::filesystem;
  const fs::path folder = start.has_parent_path() ? start.parent_path() : ".";
  std::error_code error;
  const fs::directory_iterator files(folder, error);
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    throw std::system_error(error, "cannot list the folder " + folder.string());

  const std::string stem = start.filename();
  std::vector<fs::path> found;
  for (const fs::directory_entry& file : files) {
    const std::string name = file.path().filename();
    if (!name.starts_with(stem) || file.is_directory(error)) continue;
    const std::size_t rest =
        std::min(name.find_first_not_of("0123456789", stem.size()), name.size());
    if (rest >= stem.size() + 6 && name.substr(rest) == end) found.push_back(file.path());
  }
  std::ranges::sort(found);
  return found;
}

void delete_files(const std::vector<std::filesystem::path>& files) {
  namespace fs = std::filesystem;
  for (const fs::path& file : files) {
    if ((fs::symlink_status(file).permissions() & fs::perms::owner_write) == fs::perms::none)
      throw Refusal(file.string() + " is read-only: make it writable, or move it away");
  }
  for (const fs::path& file : files) fs::remove(file);
}

}  // namespace alpine
