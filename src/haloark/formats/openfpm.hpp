#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "haloark/checkpoint/checkpoint.hpp"

namespace haloark {

/// OpenFPM's `vector_dist` and dense `grid_dist` files. They hold one species, or fields on one
/// grid.
///
/// Saving makes the attribute "position" the position, and the other records the properties, in
/// their order. Loading names them "position", "property0" and so on, whatever the species' name.
struct OpenFpm {
  // For reading, since a file does not say. Types are like "float64" and "float32x3".
  std::string position{};
  std::vector<std::string> properties{};
  int dimension = 0;  ///< of a grid

  Hints hints{};  ///< for writing
};

namespace detail {

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const OpenFpm& format, std::span<const Record> wanted);
void write_file(const Communicator& comm, const std::filesystem::path& path, const OpenFpm& format,
                DataProvider& provider);

}  // namespace detail
}  // namespace haloark
