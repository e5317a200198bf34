#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "haloark/formats/openfpm.hpp"
#include "haloark/formats/raw.hpp"

namespace haloark::cli {

enum class Command : std::uint8_t { inspect, verify, recover, compare, convert };
enum class Format : std::uint8_t { checkpoint, openpmd, openfpm, raw, specfem, vtkhdf };

struct Options {
  Command command = Command::inspect;
  std::vector<std::filesystem::path> files;
  std::vector<std::string> records;  // all, if empty

  bool json = false;
  bool progress = false;

  double tolerance = 0;
  double absolute_tolerance = 0;
  bool has_reference = false;  // whether the files came as --reference and --kernels

  std::optional<Format> to;
  std::optional<std::int64_t> iteration;
  bool force = false;
  bool append = false;
  bool variable_based = false;
  Checkpoint checkpoint;

  // What a file does not say.
  OpenFpm openfpm;
  Raw raw;
  std::vector<RawLayout> layouts;  // none, one for both files, or one for each

  /// Whether `name` is `chosen`, or goes on from it with a slash.
  static bool covers(const std::string& chosen, const std::string& name) {
    return name == chosen || name.starts_with(chosen + '/');
  }
  bool selects(const std::string& name) const;
  /// With that file's layout, if one is given.
  Raw raw_for(std::size_t file) const;
};

/// Throws on a bad call. Gives nothing if only help was asked for, which is printed if `speak`.
std::optional<Options> parse_options(int argc, char** argv, bool speak);

}  // namespace haloark::cli
