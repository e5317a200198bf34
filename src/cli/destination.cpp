#include "cli/destination.hpp"

#include <system_error>
#include <vector>

#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"

namespace haloark::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_of(const Input& input) {
  const fs::path& path = input.reader->path();
  // BP3 keeps its data in a folder beside the file.
  if (input.format != Format::openpmd || !is_pattern(path)) return {path, fs::path(path) += ".dir"};
  std::vector<fs::path> files;
  for (const auto& [iteration, file] : files_matching(path)) files.push_back(file);
  return files;
}

/// Under any name. A BP file is a folder, so one file may lie in another.
bool is_or_holds(const fs::path& outer, const fs::path& inner) {
  std::error_code absent;
  for (fs::path path = fs::canonical(inner, absent); path.has_relative_path();
       path = path.parent_path()) {
    if (fs::equivalent(path, outer, absent)) return true;
  }
  return false;
}

}  // namespace

void check_destination(const fs::path& out, const Input& input, bool force) {
  std::error_code ignored;  // the writer names what keeps it from the path
  if (!fs::exists(fs::symlink_status(out, ignored))) return;
  for (const fs::path& in : files_of(input)) {
    if (is_or_holds(out, in) || is_or_holds(in, out)) {
      fail("writing ", out, " would destroy the input ", in, ": give OUT another name");
    }
  }
  if (!force) fail(out, " exists: give OUT another name, or --force to replace it");
}

}  // namespace haloark::cli
