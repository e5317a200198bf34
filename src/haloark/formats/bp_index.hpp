#pragma once

#include <filesystem>

namespace haloark::detail {

/// Throws unless the parts of a BP4 or BP5 folder are there, and as long as its index says. ADIOS
/// itself would wait for the rest, or read past the end.
void check_bp_parts(const std::filesystem::path& path);

}  // namespace haloark::detail
