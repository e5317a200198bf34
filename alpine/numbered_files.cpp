#include "numbered_files.hpp"

#include <algorithm>
#include <system_error>

#include "ranks.hpp"

namespace alpine {

std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& start,
                                                  const std::string& end, Unnamed unnamed) {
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
    // A checkpoint in parts is a folder.
    const bool is_other_folder =
        file.is_directory(error) && !fs::exists(file.path() / "index", error);
    if (!name.starts_with(stem) || is_other_folder) continue;
    const std::size_t rest =
        std::min(name.find_first_not_of("0123456789", stem.size()), name.size());
    const std::string tail = name.substr(rest);
    const bool is_unnamed =
        unnamed == Unnamed::too && tail.starts_with(end + ".partial-") && !tail.ends_with(".lock");
    if (rest >= stem.size() + 6 && (tail == end || is_unnamed)) found.push_back(file.path());
  }
  std::ranges::sort(found);
  return found;
}

void delete_files(const std::vector<std::filesystem::path>& files) {
  namespace fs = std::filesystem;
  for (const fs::path& file : files) {
    if ((fs::symlink_status(file).permissions() & fs::perms::owner_write) == fs::perms::none)
      throw Refusal(file.string() + " is read-only: make it writable, or move it away");
    if (!fs::is_directory(fs::symlink_status(file))) continue;
    for (const fs::directory_entry& part : fs::directory_iterator(file)) {
      const std::string name = part.path().filename();
      if (name != "index" && !name.starts_with("part-"))
        throw Refusal(file.string() + " also holds " + name + ": move that away");
    }
  }
  for (const fs::path& file : files) fs::remove_all(file);
}

}  // namespace alpine
