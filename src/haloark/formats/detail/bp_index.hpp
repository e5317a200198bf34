#pragma once

#include <cstdint>
#include <filesystem>

namespace haloark::detail {

/// Throws unless the metadata of a BP4 or BP5 folder is there, and as long as its index says. ADIOS
/// itself would wait for the rest, or read past the end.
void check_bp_parts(const std::filesystem::path& path);

/// The bytes in all the parts of a BP file of any version.
std::int64_t bytes_in_bp(const std::filesystem::path& path);

}  // namespace haloark::detail
