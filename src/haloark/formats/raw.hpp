#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "haloark/checkpoint/checkpoint.hpp"

namespace haloark {

/// The order of the cells in a Raw file.
enum class RawLayout : std::uint8_t {
  canonical,  ///< the whole grid, x fastest
  log         ///< tile after tile, x fastest both among the tiles and within one
};

/// One field's own points and nothing else, through MPI-IO, as rdbench writes them. What is not
/// given here is taken from a name like `v-32x24-16x8-000002.bin`, or else from the field's
/// Decomposition.
struct Raw {
  RawLayout layout = RawLayout::canonical;
  bool collective = false;  ///< whether it uses MPI-IO's collective calls
  bool sync = true;         ///< whether a saved file is durable on return
  /// For the log layout. Loading never takes it from a Decomposition, which need not be the
  /// writer's.
  std::vector<std::int64_t> tile{};

  // For reading.
  std::vector<std::int64_t> cells{};
  std::string type = "float64";

  Hints hints{};
};

namespace detail {

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const Raw& format, std::span<const Record> wanted);
void write_file(const Communicator& comm, const std::filesystem::path& path, const Raw& format,
                DataProvider& provider);

}  // namespace detail
}  // namespace haloark
