#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <string>

#include <haloark/haloark.hpp>

#include "program.hpp"
#include "wakefield/options.hpp"

// Lengths are in c / omega_p, times in 1 / omega_p, and densities in the background's.
namespace alpine::wakefield {

using Vec2 = haloark::Vector<double, 2>;
using Vec3 = haloark::Vector<double, 3>;
using Cell = haloark::Vector<int, 2>;
using Grid = haloark::Decomposition<2>;

inline constexpr double window_length = 25.6;
inline constexpr double window_width = 19.2;

/// It is open at both ends, and periodic across.
inline const haloark::Domain<2> window{.lo = {0, 0},
                                       .hi = {window_length, window_width},
                                       .lower_boundary = {haloark::Boundary::absorbing},
                                       .upper_boundary = {haloark::Boundary::absorbing}};

/// Light crosses four cells in five steps, and the window keeps up with it.
inline std::int64_t cells_travelled(std::int64_t step) { return step * 4 / 5; }

/// This rank's part of the window, as kernels see it.
struct Mesh {
  Mesh(const Parameters& parameters, const haloark::Halo<2>& halo)
      : dx(window_length / static_cast<double>(parameters.nx)),
        dy(window_width / static_cast<double>(parameters.ny)),
        dt(0.8 * dx),
        owned(halo.owned()),
        held(halo.ghosted()),
        origin{static_cast<int>(held.lo[0]), static_cast<int>(held.lo[1])} {}

  /// Collective.
  template <class Field>
  Field make_field(const std::string& label) const {
    return allocate<Field>(label, held.extent(0), held.extent(1));
  }

  /// Calls `kernel(i, j)` with the fields' indices of each owned cell.
  template <class Kernel>
  void for_each_cell(const std::string& label, const Kernel& kernel) const {
    if (!owned.empty()) Kokkos::parallel_for(label, cells(), kernel);
  }

  /// The same for `kernel(i, j, result)`, on this rank alone.
  template <class Kernel, class Reducer>
  void reduce_cells(const std::string& label, const Kernel& kernel, const Reducer& reducer) const {
    if (!owned.empty()) Kokkos::parallel_reduce(label, cells(), kernel, reducer);
  }

  double dx;
  double dy;
  double dt;
  haloark::Box<2> owned;  // as the fields' indices
  haloark::Box<2> held;
  Cell origin;  // the cell of a field's element (0, 0)

 private:
  using CellPolicy = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>, Kokkos::IndexType<int>>;

  CellPolicy cells() const {
    const CellPolicy::point_type first{{owned.lo[0], owned.lo[1]}};
    const CellPolicy::point_type end{{owned.hi[0], owned.hi[1]}};
    // A host runs whole rows several times faster than Kokkos' default tiles.
    return {Exec(), first, end,
            on_host ? CellPolicy::tile_type{{1, owned.extent(1)}} : CellPolicy::tile_type{}};
  }
};

/// Polarised along z. It starts near the window's front, and is half a plasma wave long at half its
/// height.
struct Laser {
  static constexpr double wavenumber = 8;
  static constexpr double length = 2 * M_PI;
  static constexpr double tail = 17;
  static constexpr double waist = 4;
  static constexpr double axis = window_width / 2;

  double amplitude;

  /// The vector potential at time 0.
  KOKKOS_INLINE_FUNCTION double potential(double x, double y) const {
    const double along = x - tail;
    if (along <= 0 || along >= length) return 0;
    const double envelope = ::sin(M_PI * along / length);
    return amplitude * envelope * envelope * ::sin(wavenumber * along) *
           ::exp(-(y - axis) * (y - axis) / (waist * waist));
  }
};

}  // namespace alpine::wakefield
