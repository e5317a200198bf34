#pragma once

#include <filesystem>

// A save renames a new file into place. These make that behave like writing into the old one.
namespace haloark::detail {

/// Throws if the path is a folder or a device.
void check_names_a_file(const std::filesystem::path& path);

/// The absolute path that it leads to, though nothing may be there.
std::filesystem::path past_links(const std::filesystem::path& path);

/// The absolute path that a save to `path` replaces, past any symbolic links. Throws if that is
/// read-only, or if the name is a pattern.
std::filesystem::path destination_of(const std::filesystem::path& path);

/// False if there is nothing. Even to root, a file is read-only if nobody may write it.
bool is_read_only(const std::filesystem::path& path);

/// Gives a file or folder of ours the mode, group and access list of `old`, if that exists.
void inherit_access(const std::filesystem::path& fresh, const std::filesystem::path& old);

}  // namespace haloark::detail
