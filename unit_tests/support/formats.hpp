#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/cells.hpp"
#include "support/files.hpp"

namespace support {

/// Those of openPMD files that this build can write.
inline std::vector<std::string> container_extensions() {
  std::vector<std::string> extensions;
  if (HALOARK_HAS_HDF5) extensions = {".h5"};
  if (HALOARK_HAS_ADIOS2) extensions.insert(extensions.end(), {".bp", ".bp4"});
  return extensions;
}

/// Where other programs' files are, if they are at hand.
inline Path samples() {
  const char* const chosen = std::getenv("HALOARK_SAMPLES");
  return chosen != nullptr ? chosen : HALOARK_DEFAULT_SAMPLES;
}

/// A grid on which every rank has a slice of one axis.
template <int Dim>
haloark::Decomposition<Dim> sliced(const haloark::Index<Dim>& cells, int axis) {
  auto rank_grid = haloark::Index<Dim>::filled(1);
  rank_grid[axis] = ranks();
  return haloark::Decomposition<Dim>::uniform(MPI_COMM_WORLD, cells, haloark::periodic, rank_grid);
}

/// A field with a layer of ghosts, none of whose values is right yet.
template <class T, int Dim>
NumberedField<T, Dim> blank_field(const haloark::Decomposition<Dim>& grid, Layout layout) {
  NumberedField<T, Dim> blank(grid, with_ghosts(grid, 1), layout);
  blank.array.assign(std::vector<T>(blank.filled.size(), sentinel));
  return blank;
}

}  // namespace support

#define NEEDS_HDF5() \
  if (!HALOARK_HAS_HDF5) GTEST_SKIP() << "needs HDF5"
#define NEEDS_ADIOS2() \
  if (!HALOARK_HAS_ADIOS2) GTEST_SKIP() << "needs ADIOS2"
