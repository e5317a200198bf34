#pragma once

#include <filesystem>
#include <optional>

#include "haloark/formats/detail/container.hpp"
#include "haloark/io/detail/lock_file.hpp"

namespace haloark::detail {

/// The file that a save may append to. While this lasts, no other job can append to it.
class EarlierFile {
 public:
  /// Collective. Without `append` there is none.
  EarlierFile(const Communicator& comm, std::filesystem::path path, bool append);

  const std::filesystem::path& path() const { return path_; }
  bool exists() const { return exists_; }
  Writing writing() const { return exists_ ? Writing::appending : Writing::anew; }

 private:
  std::filesystem::path path_;
  std::optional<LockFile> lock_;  // on rank 0
  bool exists_ = false;
};

}  // namespace haloark::detail
