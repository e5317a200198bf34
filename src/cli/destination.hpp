#pragma once

#include <filesystem>

#include "cli/commands.hpp"

namespace haloark::cli {

/// Throws if writing `out` would destroy any of the input, or another file without --force.
void check_destination(const std::filesystem::path& out, const Input& input, bool force);

}  // namespace haloark::cli
