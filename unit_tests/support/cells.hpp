#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "haloark/grid/halo.hpp"
#include "support/array.hpp"

// The oracle for grids: a cell's right value follows from its wrapped global index.
namespace support {

inline constexpr std::int64_t sentinel = -1;

/// The indices of a box, last axis fastest.
template <int Dim>
std::vector<haloark::Index<Dim>> indices_in(const haloark::Box<Dim>& box) {
  std::vector<haloark::Index<Dim>> indices(box.size());
  for (std::int64_t number = 0; auto& index : indices) {
    for (std::int64_t rest = number++, axis = Dim - 1; axis >= 0; --axis) {
      const int a = static_cast<int>(axis);
      index[a] = box.lo[a] + rest % box.extent(a);
      rest /= box.extent(a);
    }
  }
  return indices;
}

template <int Dim>
Extents extents_of(const haloark::Box<Dim>& box) {
  Extents extents;
  for (int axis = 0; axis < Dim; ++axis) extents.push_back(box.extent(axis));
  return extents;
}

template <int Dim>
haloark::Box<Dim> with_ghosts(const haloark::Decomposition<Dim>& grid, std::int64_t width) {
  const auto widths = haloark::Index<Dim>::filled(width);
  return {grid.owned().lo - widths, grid.owned().hi + widths};
}

/// The linear index of the cell that `index` is an image of, or the sentinel beyond a wall.
template <int Dim>
std::int64_t cell_number(const haloark::Decomposition<Dim>& grid,
                         const haloark::Index<Dim>& index) {
  std::int64_t number = 0;
  for (int axis = 0; axis < Dim; ++axis) {
    const std::int64_t cells = grid.cells()[axis];
    if (!grid.is_periodic(axis) && (index[axis] < 0 || index[axis] >= cells)) return sentinel;
    number = number * cells + (index[axis] % cells + cells) % cells;
  }
  return number;
}

/// A field whose owned cells hold `offset` plus their numbers, and whose ghosts hold the sentinel.
template <class T, int Dim>
struct NumberedField {
  NumberedField(const haloark::Decomposition<Dim>& grid, const haloark::Box<Dim>& held,
                Layout layout = Layout::right, std::int64_t offset = 0)
      : array("numbered", extents_of(held), layout) {
    for (const auto& index : indices_in(held)) {
      const std::int64_t number = cell_number(grid, index);
      filled.push_back(static_cast<T>(number == sentinel ? sentinel : number + offset));
      unfilled.push_back(grid.owned().contains(index) ? filled.back() : static_cast<T>(sentinel));
    }
    array.assign(unfilled);
  }

  bool is_filled() const { return array.values() == filled; }

  Array<T> array;
  std::vector<T> unfilled;
  std::vector<T> filled;
};

/// A periodic grid that no number of ranks from 2 to 8 divides evenly.
inline haloark::Decomposition<3> uneven_grid(MPI_Comm comm = MPI_COMM_WORLD) {
  return haloark::Decomposition<3>::uniform(comm, {11, 7, 5}, haloark::periodic);
}

}  // namespace support
