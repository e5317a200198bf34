#pragma once

#include <functional>
#include <string>
#include <vector>

#include "haloark/formats/openfpm.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/formats/raw.hpp"
#include "support/formats.hpp"

namespace support {

/// One of the ways in which a file gets written.
struct Writer {
  std::string extension;
  bool is_collective = false;

  bool is_adios() const { return extension.starts_with(".bp"); }

  template <class Call>
  void with_format(const haloark::Hints& hints, const Call& call) const {
    if (extension == ".hark") return call(haloark::Checkpoint{.hints = hints});
    if (extension == ".bin") return call(haloark::Raw{.collective = is_collective, .hints = hints});
    if (extension == ".fpm")
      return call(haloark::OpenFpm{.properties = {"float64"}, .dimension = 2, .hints = hints});
    call(haloark::OpenPmd{.hints = hints});
  }

  friend void PrintTo(const Writer& writer, std::ostream* out) {  // NOLINT(*-identifier-naming)
    *out << writer.extension << (writer.is_collective ? ", collective" : "");
  }
};

inline std::vector<Writer> every_writer() {
  std::vector<Writer> all{{".hark"}, {".bin"}, {".bin", true}};
  if (HALOARK_HAS_HDF5) all.push_back({".fpm"});
  for (const std::string& extension : container_extensions()) all.push_back({extension});
  return all;
}

/// Saves a field whose ranks' rows lie between each other, and whose values start at `first`.
class WriterTest : public testing::TestWithParam<Writer> {
 protected:
  void save(const Path& to, int first, const haloark::Hints& hints = {}) const {
    const NumberedField<double, 2> v(grid, grid.owned(), Layout::right, first);
    GetParam().with_format(hints, [&](const auto& format) {
      haloark::save(exec(), MPI_COMM_WORLD, to, format, haloark::field("property0", grid, v.array));
    });
  }

  bool holds(const Path& from, int first) const {
    const NumberedField<double, 2> v(grid, grid.owned(), Layout::right, first);
    v.array.assign({});
    GetParam().with_format({}, [&](const auto& format) {
      haloark::load(exec(), MPI_COMM_WORLD, from, format,
                    haloark::field("property0", grid, v.array));
    });
    return v.is_filled();
  }

  const Folder folder;
  const std::string name = "data" + GetParam().extension;
  const Path path = folder / name;
  const haloark::Decomposition<2> grid = sliced<2>({3 * ranks(), 5}, 0);
};

}  // namespace support
