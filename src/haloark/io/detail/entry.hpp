#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "haloark/core/element.hpp"
#include "haloark/io/detail/stored_grid.hpp"
#include "haloark/io/detail/tile.hpp"
#include "haloark/io/record_info.hpp"
#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

inline constexpr std::size_t max_name_bytes = 1024;
inline constexpr std::size_t max_component_indices = 4;  // a View's three, and a Vector's
inline constexpr std::int64_t max_element_bytes = 16 << 20;
inline constexpr std::int64_t max_record_bytes = std::int64_t{1} << 60;

/// What a file of any format says of one record: a global array of up to three axes.
struct Entry {
  static constexpr int no_grid = -1;

  std::string name;
  RecordKind kind = RecordKind::value;
  ElementType element{};
  std::vector<std::int64_t> shape{};  // x first, with `walls`; empty for a single value
  std::string species{};              // how the name of a particle attribute starts
  bool per_rank = false;              // the writers' values follow each other
  Centring centring{};
  Widths walls{};
  int grid = no_grid;              // among the catalogue's
  AxisOrder order = last_fastest;  // in which the format lists the axes
  Metadata metadata{};
  std::vector<std::byte> constant{};  // the one value of all elements, if the file stores no other
  std::string former_name{};          // in the file that it was converted from
  std::string former_species{};
  bool is_filler = false;  // a conversion has added it, because the format demands it
  std::vector<std::int64_t> component_shape{};  // if a field's components have several indices
  bool has_gaps = false;                        // a field has only the points of its grid's blocks
  int list = 0;  // in a checkpoint, the ranged records that have one list have the same ranges

  /// What a field's gaps read as, in a format that defines that.
  std::vector<std::byte> background{};

  int axes() const { return static_cast<int>(shape.size()); }
  /// Whether each writer has a range of it.
  bool is_ranged() const {
    return per_rank || kind == RecordKind::particles || kind == RecordKind::array;
  }
  /// Whether it is a value, a string or an Archive.
  bool is_value() const { return kind <= RecordKind::archive; }

  /// Whether its two components are the parts of one number.
  bool is_complex() const {
    return element.number == Number::floating && element.components == 2 &&
           element.scalar_bytes <= 8 && metadata.contains("complex");
  }

  Box3 box() const {
    Box3 whole{{}, {1, 1, 1}};
    for (int axis = 0; axis < axes(); ++axis) whole.hi[axis] = shape[axis];
    return whole;
  }
  Box3 within_walls() const { return grown(box(), {-walls.lower, -walls.upper}); }
  std::vector<std::int64_t> listed_shape() const;

  /// "E/x" to "E/z", "f/0" and so on if there are more than three, or "f/real" and "f/imag".
  std::string component_name(std::int64_t component) const;
  /// A particle attribute's name without its species.
  std::string attribute_name() const;

  /// Its time in SI units, if it has one.
  std::optional<double> seconds() const;

  /// Such as "a field of 32 x 32 x 32 float64x3".
  std::string summary() const;
  RecordInfo info() const;
};

/// Whether an array of this shape is small enough that no product of its sizes overflows.
bool is_possible(const std::vector<std::int64_t>& shape, const ElementType& element);

/// All that a file says of its records.
struct Catalogue {
  int writers = 1;
  std::vector<Entry> entries;
  std::vector<StoredGrid> grids;
  std::set<std::string>
      passed_over;  // records that are not arrays of plain numbers on up to 3 axes

  /// Particles that name no grid are taken to live on the file's only one.
  const StoredGrid* grid_of(const Entry& entry) const {
    if (entry.grid != Entry::no_grid) return &grids[entry.grid];
    return entry.kind == RecordKind::particles && grids.size() == 1 ? grids.data() : nullptr;
  }
};

}  // namespace haloark::detail
