#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "haloark/io/detail/entry.hpp"

namespace haloark::detail {

/// Attributes of our own, by which `haloark convert` loses nothing in an openPMD file.
namespace extension {

inline constexpr const char* values = "/haloark";  // a group with the values of each iteration
inline constexpr const char* name = "haloarkName";
inline constexpr const char* species = "haloarkSpecies";
inline constexpr const char* filler = "haloarkFiller";
inline constexpr const char* starts = "haloarkStarts";  // the path of the writers' first elements
inline constexpr const char* shape = "haloarkShape";    // of a component without its padding
/// The path of a count of boxes and their corners, which are all that a mesh has.
inline constexpr const char* boxes = "haloarkBoxes";
inline constexpr const char* kind = "haloarkKind";
inline constexpr const char* type = "haloarkType";
inline constexpr const char* length = "haloarkLength";  // absent for a single value

}  // namespace extension

/// "255/meshes/E/x", in its parts.
struct FullName {
  std::int64_t iteration;
  std::string section;
  std::string rest;

  std::string text() const { return std::to_string(iteration) + '/' + section + '/' + rest; }
};

std::optional<FullName> parse_full_name(const std::string& name);
/// "meshes", "particles" or "values".
const char* section_for(const Entry& entry);

std::optional<std::int64_t> parse_iteration(const std::string& digits);

/// The number with each padding that it may have.
std::vector<std::string> spellings_of(std::int64_t iteration);

/// In ADIOS a group's attributes outlast it, so openPMD-api notes under this path the step at which
/// each was last written.
inline constexpr const char* group_table = "/__openPMD_groups";

/// Whether the file's name has `%T`, or one with a width like `%06T`.
bool is_pattern(const std::filesystem::path& path);
std::filesystem::path path_for(const std::filesystem::path& pattern, std::int64_t iteration);
/// The files that match the name, by iteration. Finding those of `only` one takes no listing.
std::multimap<std::int64_t, std::filesystem::path> files_matching(
    const std::filesystem::path& pattern, std::optional<std::int64_t> only = {});

}  // namespace haloark::detail
