#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace alpine {

/// Those whose path is `start`, six digits or more, and `end`, sorted by name.
std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& start,
                                                  const std::string& end);

/// Refuses, before it deletes any, if one is read-only.
void delete_files(const std::vector<std::filesystem::path>& files);

}  // namespace alpine
