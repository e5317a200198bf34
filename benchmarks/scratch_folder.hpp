#pragma once

#include <unistd.h>

#include <exception>
#include <filesystem>
#include <stdexcept>

#include "file_workloads.hpp"

namespace bench {

/// A new folder that all ranks share, removed at the end.
class Scratch {
 public:
  explicit Scratch(Site site) : site_(std::move(site)) {
    std::string name = site_.folder / "haloark-bench-XXXXXX";
    if (is_first() && mkdtemp(name.data()) == nullptr) name.front() = '\0';
    MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, site_.comm);
    if (name.front() == '\0') throw std::runtime_error("cannot write in " + site_.folder.string());
    site_.folder = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    // A rank that fails cannot count on the others to come.
    std::error_code ignored;
    if (std::uncaught_exceptions() > 0) {
      std::filesystem::remove_all(site_.folder, ignored);
    } else {
      remove(site_.folder);
    }
  }

  const std::filesystem::path& path() const { return site_.folder; }
  std::filesystem::path file_of(const Keeper& keeper) const {
    return site_.folder / (keeper.name + site_.extension);
  }

  void remove(const std::filesystem::path& path) const {
    MPI_Barrier(site_.comm);
    std::error_code ignored;
    if (is_first()) std::filesystem::remove_all(path, ignored);
    MPI_Barrier(site_.comm);
  }
  void wait_for_all() const { MPI_Barrier(site_.comm); }

 private:
  bool is_first() const { return rank_in(site_.comm) == 0; }

  Site site_;
};

}  // namespace bench
