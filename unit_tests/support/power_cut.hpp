#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "support/file_log.hpp"

namespace support {

/// What a disk holds below one folder.
struct DiskState {
  struct File {
    std::uint64_t number = 0;  // in the order of creation
    bool is_folder = false;
    std::string bytes{};

    auto operator<=>(const File&) const = default;
  };

  /// Creates it in a new folder.
  void restore(const std::filesystem::path& folder) const;
  auto operator<=>(const DiskState&) const = default;

  std::map<std::string, File> files;  // by path
};

/// Every state that a power cut could leave in `root`, which was empty before the events. A write
/// is safe only once its file has been synced, and a name once its folder has. Any of the others
/// may be lost. Each state comes with the last number that may have been reported by then, or 0.
std::map<DiskState, std::int64_t> states_after_power_cuts(const std::filesystem::path& root,
                                                          std::span<const FileEvent> events);

}  // namespace support
