#pragma once

#include <array>
#include <string>
#include <vector>

#include "haloark/io/detail/entry.hpp"

// How records are arranged as VTK's datasets, whatever the file.
namespace haloark::detail {

/// One record, or the scalar records of x, y and z side by side. An empty level's has none.
struct VtkArray {
  std::string name;
  ElementType element;
  std::vector<std::size_t> records;
  bool is_on_points = true;
};

struct VtkImage {
  Index3 last_point{};  // 0 along an axis that it lacks
  Vector<double, 3> origin{};
  Vector<double, 3> spacing{1, 1, 1};
  std::array<int, 3> axes{0, 1, 2};  // that its records' axes lie along
  std::vector<VtkArray> arrays{};
};

struct VtkSpecies {
  /// A component of a record that adds to a coordinate.
  struct Term {
    std::size_t record;
    std::int64_t component;
    int axis;
    double factor;
  };

  std::string name;
  std::vector<Term> terms{};
  std::vector<VtkArray> arrays{};
};

struct VtkDatasets {
  /// Throws if a record has no place among them.
  explicit VtkDatasets(const Catalogue& catalogue);

  std::vector<VtkImage> images;
  bool are_levels = false;  // coarsest first, and with the same arrays on their cells
  std::vector<VtkSpecies> species;
};

}  // namespace haloark::detail
