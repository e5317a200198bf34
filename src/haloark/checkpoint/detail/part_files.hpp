#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "haloark/io/detail/file.hpp"

// A checkpoint with parts is a folder.
namespace haloark::detail {

/// Number 0 is the index.
std::string part_name(std::uint32_t number);

/// What a folder holds.
struct FolderContents {
  explicit FolderContents(const std::filesystem::path& folder);

  bool has_parts = false;  // or an index
  std::string foreign;     // the name of anything else, which must not be deleted with them
};

/// Throws if the path is a folder that holds anything but a checkpoint, or a device.
void check_replaceable(const std::filesystem::path& path);

/// Opens a checkpoint, or the index of one that has parts.
File open_index(const std::filesystem::path& path);
/// Throws CorruptFile if the folder has no such part.
File open_part(const std::filesystem::path& folder, std::uint32_t number);

}  // namespace haloark::detail
