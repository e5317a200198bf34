#pragma once

#include <filesystem>

#include "haloark/comm/communicator.hpp"
#include "haloark/io/file.hpp"

namespace haloark::detail {

/// A file that all ranks write under a temporary name. It takes its real name only once it is whole
/// and durable; until then, whatever has that name is untouched.
class AtomicFile {
 public:
  /// Collective.
  AtomicFile(const Communicator& comm, const std::filesystem::path& path);

  const File& file() const { return file_; }

  /// Collective.
  void commit();

 private:
  /// Removes the file at `path`, if any, when it ends.
  struct Leftover {
    Leftover() = default;
    Leftover(const Leftover&) = delete;
    Leftover& operator=(const Leftover&) = delete;
    ~Leftover();

    std::filesystem::path path;
  };

  const Communicator& comm_;
  std::filesystem::path path_;
  Leftover temporary_;  // on rank 0
  File file_;
};

}  // namespace haloark::detail
