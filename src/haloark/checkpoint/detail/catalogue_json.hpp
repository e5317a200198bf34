#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "haloark/io/detail/entry.hpp"

// The JSON that lists a checkpoint's records and grids.
namespace haloark::detail {

inline constexpr std::size_t max_records = 1 << 20;
inline constexpr std::int64_t max_blocks = INT32_MAX;

/// Throws if a name or the number of records cannot be stored.
std::string json_of(const Catalogue& catalogue);

/// Throws, naming the file at `path`, unless every record and grid is possible.
Catalogue catalogue_from(std::string_view json, int version, int writers,
                         const std::filesystem::path& path);

}  // namespace haloark::detail
