#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/vtk_datasets.hpp"

namespace haloark::detail {

/// The VTKHDF file that one step becomes. Its arrays grow along their first axis. But VTK takes a
/// file of one step for no series, so an image gets that axis only with the second.
class VtkHdfLayout {
 public:
  struct LevelSize {
    std::int64_t boxes = 0;
    std::int64_t cells = 0;
    std::vector<std::int32_t> corners{};  // on rank 0
  };

  VtkHdfLayout(const VtkDatasets& datasets, const Catalogue& catalogue,
               const std::vector<LevelSize>& levels);

  /// The number of steps in an earlier file, and then its rows of each array that has a start.
  /// Throws unless that has the same datasets, and ends before the time.
  std::vector<std::int64_t> rows_in(ContainerReader& earlier, std::optional<double> time) const;
  /// Puts this step after those. A new file has none.
  void follow(const std::vector<std::int64_t>& rows, std::optional<double> time);

  Tree tree;
  std::vector<std::string> image_paths;
  std::vector<std::string> species_paths;
  std::map<std::string, std::int64_t> starts;  // this step's first row, by path

 private:
  std::string add_block(const std::string& name, bool is_alone);
  void add_steps(const std::string& block, const char* type);
  /// One row for each step.
  void add_row(const std::string& path, const std::vector<std::int64_t>& row);
  /// Its start in each step goes into the array at `offsets`.
  void add_array(const std::string& path, Shape shape, const ElementType& element,
                 const std::string& offsets);
  void add_image(const std::string& path, const VtkImage& image);
  void add_level(int number, const VtkImage& level, const LevelSize& size, double thickness);
  void add_species(const std::string& path, const VtkSpecies& species, std::int64_t count);

  std::vector<std::string> step_groups_;
  std::set<std::string> image_arrays_;
  std::map<std::string, std::string> offsets_;  // by the path of their array
  int blocks_ = 0;
};

inline std::string data_path(const std::string& dataset, const VtkArray& array) {
  return dataset + (array.is_on_points ? "/PointData/" : "/CellData/") + array.name;
}

}  // namespace haloark::detail
