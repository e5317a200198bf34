#include "haloark/checkpoint/detail/part_files.hpp"

#include <iomanip>
#include <system_error>

#include "haloark/checkpoint/detail/format.hpp"
#include "haloark/comm/detail/communicator.hpp"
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

bool is_part_name(const std::string& name) {
  return name == part_name(0) || (name.starts_with("part-") && name.size() >= part_name(1).size() &&
                                  name.find_first_not_of("0123456789", 5) == std::string::npos);
}

/// One that cannot be read may be.
bool may_be_a_part(const fs::path& file) {
  std::error_code ignored;
  bool may_be = !fs::is_directory(file, ignored);
  failure_of([&] {
    may_be = starts_like_a_checkpoint(File(file, File::Mode::read, file).start(header_bytes));
  });
  return may_be;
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
    if (!is_part_name(name)) {
      foreign = name;
    } else if (!has_parts) {
      has_parts = may_be_a_part(file);
    }
  }
}

void check_replaceable(const fs::path& path) {
  if (is_part_name(path.filename()) && FolderContents(fs::absolute(path).parent_path()).has_parts &&
      !is_absent(path.parent_path() / part_name(1)))
    fail("cannot save ", path,
         ": it would be a part of another checkpoint; name that one's folder");
  const FolderContents contents(path);
  if (!contents.has_parts) return check_names_a_file(path);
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
  // Every rank comes here, so a folder is listed only if something is wrong.
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    if (!is_absent(path / part_name(0)) || FolderContents(path).has_parts)
      return open_part(path, 0);
    fail("cannot read ", path,
         ": it is a folder, and no checkpoint in parts; of a series, name one step");
  }
  return {path, File::Mode::read, path};
}

File open_part(const fs::path& folder, std::uint32_t number) {
  const fs::path part = folder / part_name(number);
  require_sound(!is_absent(part) || is_absent(folder), folder, part_name(number), " is missing");
  return {part, File::Mode::read, part};
}

}  // namespace haloark::detail
