#pragma once

#include <Kokkos_Core.hpp>
#include <string>

#include <haloark/haloark.hpp>

#include "program.hpp"

namespace alpine {

using Grid = haloark::Decomposition<3>;
using Vec3 = haloark::Vector<double, 3>;
using ScalarField = Kokkos::View<double***>;
using VectorField = Kokkos::View<Vec3***>;

/// A periodic cube, cut among the ranks. Values lie at the cells' centres, and a field has one
/// layer of ghosts, so its first owned cell is (1, 1, 1).
struct Mesh {
  Mesh(const Grid& blocks, double side)
      : domain{{}, Vec3::filled(side)},
        spacing(side / static_cast<double>(blocks.cells()[0])),
        grid(blocks),
        halo(exec, grid, /*ghosts=*/1) {}

  double cell_volume() const { return spacing * spacing * spacing; }
  double cell_count() const {
    return static_cast<double>(haloark::Box<3>{{}, grid.cells()}.size());
  }

  template <class Field>
  Field make_field(const std::string& label) const {
    const haloark::Box<3> box = halo.ghosted();
    return allocate<Field>(label, box.extent(0), box.extent(1), box.extent(2));
  }

  /// Calls `kernel(i, j, k)` for each owned cell.
  template <class Kernel>
  void for_each_cell(const std::string& label, const Kernel& kernel) const {
    if (!grid.owned().empty()) Kokkos::parallel_for(label, owned_cells(), kernel);
  }

  /// Collective. Calls `kernel(i, j, k, sum)` for each cell of the grid.
  template <class Kernel>
  double sum_over_cells(const std::string& label, const Kernel& kernel) const {
    double sum = 0;
    if (!grid.owned().empty()) Kokkos::parallel_reduce(label, owned_cells(), kernel, sum);
    return sum_over_ranks(sum);
  }

  Exec exec;
  haloark::Domain<3> domain;
  double spacing;
  Grid grid;
  haloark::Halo<3> halo;

 private:
  using CellPolicy = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>, Kokkos::IndexType<int>>;

  CellPolicy owned_cells() const {
    const haloark::Index<3> n = grid.owned().hi - grid.owned().lo;
    const CellPolicy::point_type first{{1, 1, 1}};
    const CellPolicy::point_type end{{n[0] + 1, n[1] + 1, n[2] + 1}};
    // A host runs whole planes several times faster than Kokkos' default tiles.
    return {exec, first, end,
            on_host ? CellPolicy::tile_type{{1, n[1], n[2]}} : CellPolicy::tile_type{}};
  }
};

}  // namespace alpine
