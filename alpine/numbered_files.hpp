#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace alpine {

/// Whether to count saves that a killed job has left under their temporary names.
enum class Unnamed : bool { no, too };

/// Those whose path is `start`, six digits or more, and `end`, sorted by name.
std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& start,
                                                  const std::string& end,
                                                  Unnamed unnamed = Unnamed::no);

/// Refuses, before it deletes any, if one is read-only.
void delete_files(const std::vector<std::filesystem::path>& files);

}  // namespace alpine
