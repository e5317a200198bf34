#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "haloark/core/box.hpp"
#include "haloark/core/centring.hpp"

namespace haloark {

/// Which function makes such a Record; `text` is a `value` that is a string.
enum class RecordKind : std::uint8_t { value, text, archive, field, particles, array };

/// One thing that a file says about a record, such as its unit.
struct Metadatum {
  std::vector<double> numbers{};
  std::vector<std::string> texts{};
};

/// By key, such as "unitSI".
using Metadata = std::map<std::string, Metadatum>;

/// What a file holds under one name. Each attribute of a species is a record of its own.
struct RecordInfo {
  std::string name;
  RecordKind kind = RecordKind::value;
  std::string species;  ///< of a particle attribute
  std::string type;     ///< of one scalar: "float64", "int32", "bool", or "byte" if it is opaque
  std::int64_t components = 1;
  /// Elements in all, x first, not counting ghosts. It is empty for a single value.
  std::vector<std::int64_t> shape;
  bool per_rank = false;  ///< each writer saved a value or Archive of its own
  Centring centring{};
  Index<3> lower_walls{};  ///< ghost layers that were saved beyond the walls
  Index<3> upper_walls{};
  Metadata metadata;
  /// If a field's components have several indices, their extents; the last varies fastest.
  std::vector<std::int64_t> component_shape{};
  bool has_gaps = false;  ///< a field has only the points of its decomposition's blocks
};

}  // namespace haloark
