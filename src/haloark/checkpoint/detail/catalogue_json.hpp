#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "haloark/io/detail/entry.hpp"

// The JSON of a checkpoint's directory.
namespace haloark::detail {

inline constexpr std::size_t max_records = 1 << 20;

/// Throws if a name or the number of records cannot be stored.
std::string json_of(const Catalogue& catalogue);

/// Throws, naming the file at `path`, unless every record and grid is possible.
Catalogue catalogue_from(std::string_view json, int writers, const std::filesystem::path& path);

}  // namespace haloark::detail
