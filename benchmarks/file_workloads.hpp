#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness.hpp"
#include "plain_files.hpp"

namespace bench {

/// Where a case keeps its files.
struct Site {
  MPI_Comm comm;
  std::filesystem::path folder;
  std::string extension;
};

std::unique_ptr<Workload> writing(const Site& site, std::vector<Keeper> keepers);
/// From the page cache.
std::unique_ptr<Workload> reading(const Site& site, std::vector<Keeper> keepers);
/// Times a write that goes on in the background until `wait`.
std::unique_ptr<Workload> stalling(const Site& site, std::vector<Keeper> keepers,
                                   std::function<void()> wait);
/// The floor for that: memcpy into a warm buffer.
Keeper memcpy_keeper(MPI_Comm comm, const std::string& name);

}  // namespace bench
