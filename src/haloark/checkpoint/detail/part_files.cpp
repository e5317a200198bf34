#include "haloark/checkpoint/detail/part_files.hpp"

#include <iomanip>
#include <system_error>

#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/temporary_name.hpp"

namespace haloark::detail {

namespace fs = std::filesystem;

namespace {

bool is_absent(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type() == fs::file_type::not_found;
}

}  // namespace

std::string part_name(std::uint32_t number) {
  return number == 0 ? "index"
                     : concat("part-", std::setfill('0'), std::setw(6), std::to_string(number));
}

FolderContents::FolderContents(const fs::path& folder) {
  std::error_code no_folder;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, no_folder)) {
    const std::string name = file.path().filename();
    const bool is_part = name.starts_with("part-") && name.size() >= part_name(1).size() &&
                         name.find_first_not_of("0123456789", 5) == std::string::npos;
    if (is_part || name == part_name(0)) {
      has_parts = true;
    } else {
      foreign = name;
    }
  }
}

void check_replaceable(const fs::path& path) {
  const FolderContents contents(path);
  if (!contents.has_parts || !path.has_filename()) return check_names_a_file(path);
  if (contents.foreign.empty()) return;
  fail("cannot save ", path, ": it also holds \"", contents.foreign,
       "\", which would be deleted with it");
}

File open_index(const fs::path& path) {
  if (path.empty()) fail("the path is empty, as it is when Series::latest finds no checkpoint");
  if (is_absent(path) && !unfinished_saves(path).empty()) {
    fail("cannot open ", path,
         ": No such file, but a save to it has not ended; if that was killed, `recover` it");
  }
  if (FolderContents(path).has_parts) return open_part(path, 0);
  return {path, File::Mode::read, path};
}

File open_part(const fs::path& folder, std::uint32_t number) {
  const fs::path part = folder / part_name(number);
  require_sound(!is_absent(part) || is_absent(folder), folder, part_name(number), " is missing");
  return {part, File::Mode::read, part};
}

}  // namespace haloark::detail
