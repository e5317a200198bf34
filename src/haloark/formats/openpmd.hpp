#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/particles/migration.hpp"

namespace haloark {

/// openPMD. Versions 1 and 2 are read, and 1.1 is written. Reading tells HDF5 from ADIOS by the
/// content; writing takes a path that ends in `.h5`, `.bp`, `.bp4` or `.bp5`. `%T` or `%06T` in a
/// file's name stands for the iteration.
///
/// Records have names like "255/meshes/E" and "255/particles/electrons", or short ones like "E" and
/// "electrons". A View of Vectors takes a record's components, and may have another type of number.
/// A mesh's axes come in the order x, y, z, however the file stores them.
struct OpenPmd {
  using Unit = haloark::Unit;

  /// What one iteration of an openPMD file holds.
  struct Iteration {
    std::int64_t number = 0;
    double time = 0;
    double dt = 0;
    double time_unit_si = 1;
    std::vector<std::string> meshes;
    std::vector<std::string> species;
  };

  /// Those of a file, or of all the files that match a name with `%T`, by rising number.
  /// \collective
  static std::vector<Iteration> iterations(MPI_Comm comm, const std::filesystem::path& path);

  /// The one that short names refer to. By default it is the file's only one, or for writing 0.
  std::optional<std::int64_t> iteration{};

  // For reading.
  bool si_units = false;             ///< multiplies each value by its `unitSI`
  bool add_position_offset = false;  ///< to `position`, each with its own unit

  // For writing.
  double time = 0;
  double dt = 1;
  double time_unit_si = 1;
  Vector<double, 3> grid_spacing{1, 1, 1};
  Vector<double, 3> grid_offset{};
  double grid_unit_si = 1;
  /// By name, such as "E" or "electrons/momentum". A position is a length in `grid_unit_si`, and
  /// anything else has no dimension, unless it is here.
  std::map<std::string, Unit> units{};
  std::string author = "unknown";
  Hints hints{};  ///< for HDF5
  /// Adds the iteration to the series at the path, if there is one, instead of replacing that. An
  /// iteration that it has already is an Error.
  bool append = false;
  /// Makes a new series in BP5 variable-based, with a step for each iteration. Otherwise it is
  /// group-based, or with `%T` file-based.
  bool variable_based = false;
};

namespace detail {

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const OpenPmd& format, std::span<const Record> wanted);
void write_file(const Communicator& comm, const std::filesystem::path& path, const OpenPmd& format,
                DataProvider& provider);

std::vector<NamedAttribute> positions_first(const std::vector<NamedAttribute>& attributes);

/// Collective. Loads a species whose positions come first, rounds none of them out of the domain,
/// and gives the count.
std::size_t load_inside(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
                        OpenPmd format, const Domain<3>& domain, const std::string& species,
                        const std::vector<NamedAttribute>& attributes);

}  // namespace detail

/// Loads a species, with `positionOffset` added to its positions, and migrates it to
/// their owners. `attributes` must have "position", or one like "position/x" for each axis. A
/// position inside the domain stays inside, however it is rounded. Short Views grow. Errors are
/// those of `load` and of a Migration. \migrates
template <int Dim>
[[nodiscard]] MigrationResult load_species(const Execution& exec, MPI_Comm comm,
                                           const std::filesystem::path& path, OpenPmd format,
                                           Migration<Dim>& migration, const std::string& species,
                                           const std::vector<NamedAttribute>& attributes) {
  const std::vector<NamedAttribute> ordered = detail::positions_first(attributes);
  const std::size_t count = detail::load_inside(
      exec, comm, path, std::move(format), detail::padded(migration.domain()), species, ordered);
  std::vector<Attribute> views;
  views.reserve(ordered.size());
  for (const NamedAttribute& named : ordered) views.push_back(named.attribute);
  return migration.run_ignoring_reach(count, views);
}

}  // namespace haloark
