#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "haloark/checkpoint/checkpoint.hpp"
#include "support/platform.hpp"
#include "support/ranks.hpp"
#include "support/swarm.hpp"

namespace support {

using Path = std::filesystem::path;
using Names = std::vector<std::string>;

inline std::string text_of(const Path& path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// What a Python test tells the program that it runs.
inline std::string setting(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? text : "-1";
}

/// Collective.
inline void replace(const Path& path, const std::string& text) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank() == 0) std::ofstream(path, std::ios::binary) << text;
  MPI_Barrier(MPI_COMM_WORLD);
}

inline haloark::Record electrons(Swarm& swarm, const haloark::Portion& portion = {}) {
  return haloark::particles(
      "electrons", swarm.count,
      {{"position", swarm.x}, {"id", swarm.id}, {"flag", swarm.flag}, {"moments", swarm.moments}},
      portion);
}

/// In `uneven_swarm` rank r has 30 r particles, so rank 0 has none.
inline std::int64_t particles_before(std::int64_t rank) { return 15 * rank * (rank - 1); }
inline Swarm uneven_swarm() { return {particles_before(rank()), 30 * rank(), scattered}; }

/// Saves to and loads from one path, on all ranks.
class FileTest : public testing::Test {
 protected:
  explicit FileTest(const std::string& name = "state.hark") : path(folder / name) {}

  template <class... Arguments>
  void save(const Arguments&... arguments) const {
    haloark::save(exec(), MPI_COMM_WORLD, path, arguments...);
  }
  template <class... Arguments>
  haloark::LoadResult load(const Arguments&... arguments) const {
    return haloark::load(exec(), MPI_COMM_WORLD, path, arguments...);
  }

  const Folder folder;
  const Path path;
};

}  // namespace support
